	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl unsigned_product
	.type unsigned_product, @function
unsigned_product:
	mul t0, a0, a1
	slli t1, a0, 32
	srli t2, t1, 32
	slli a2, a1, 32
	srli a2, a2, 32
	mul a3, t2, a2
	srli a5, a0, 32
	mul a7, a2, a5
	srli t3, a3, 32
	add t3, a7, t3
	srli t4, a1, 32
	mul t5, t2, t4
	slli t6, t3, 32
	srli t6, t6, 32
	add t6, t5, t6
	mul t1, a5, t4
	srli t2, t3, 32
	add t1, t1, t2
	srli t2, t6, 32
	add a1, t1, t2
	mv a0, t0
	ret
	.size unsigned_product, .-unsigned_product

	.balign 4
	.globl unsigned_quotient
	.type unsigned_quotient, @function
unsigned_quotient:
	slli t0, a0, 32
	srli t0, t0, 32
	.pushsection .rodata.cst8; .balign 8; 1: .quad 3435973837; .popsection
	ld t1, 1b
	mul a1, t0, t1
	srli a0, a0, 32
	mul a2, a0, t1
	srli a4, a1, 32
	add a6, a2, a4
	.pushsection .rodata.cst8; .balign 8; 1: .quad 3435973836; .popsection
	ld t3, 1b
	mul t4, t0, t3
	slli t5, a6, 32
	srli t5, t5, 32
	add t4, t4, t5
	mul t3, a0, t3
	srli t5, a6, 32
	add t0, t3, t5
	srli t1, t4, 32
	add t0, t0, t1
	srli a0, t0, 3
	ret
	.size unsigned_quotient, .-unsigned_quotient

	.balign 4
	.globl signed_product
	.type signed_product, @function
signed_product:
	srai t1, a0, 63
	srai t0, a1, 63
	mul t2, a0, a1
	slli a2, a0, 32
	srli a2, a2, 32
	slli a3, a1, 32
	srli a5, a3, 32
	mul a7, a2, a5
	srli t3, a0, 32
	mul t4, a5, t3
	srli t5, a7, 32
	add t4, t4, t5
	srli t5, a1, 32
	mul t6, a2, t5
	slli a2, t4, 32
	srli a2, a2, 32
	add a2, t6, a2
	mul a3, t3, t5
	srli a4, t4, 32
	add a3, a3, a4
	srli a2, a2, 32
	add a2, a3, a2
	and t1, a1, t1
	sub t1, a2, t1
	and t0, a0, t0
	sub a1, t1, t0
	mv a0, t2
	ret
	.size signed_product, .-signed_product

	.balign 4
	.globl signed_quotient
	.type signed_quotient, @function
signed_quotient:
	slli t0, a0, 32
	srli t0, t0, 32
	lui t1, 419430
	addiw a3, t1, 1639
	mul a1, t0, a3
	srli a2, a0, 32
	mul a4, a2, a3
	srli a6, a1, 32
	add t3, a4, a6
	lui t4, 419430
	addiw t4, t4, 1638
	mul t5, t0, t4
	slli t6, t3, 32
	srli t6, t6, 32
	add t5, t5, t6
	mul t0, a2, t4
	srli t1, t3, 32
	add t0, t0, t1
	srli t1, t5, 32
	add t0, t0, t1
	srai t1, a0, 63
	.pushsection .rodata.cst8; .balign 8; 1: .quad 7378697629483820647; .popsection
	ld t2, 1b
	and t1, t1, t2
	sub t0, t0, t1
	srai t0, t0, 2
	srli t1, a0, 63
	add a0, t0, t1
	ret
	.size signed_quotient, .-signed_quotient
	.section .note.GNU-stack,"",@progbits
