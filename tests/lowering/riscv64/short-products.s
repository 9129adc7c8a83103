	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl unsigned_product
	.type unsigned_product, @function
unsigned_product:
	.cfi_startproc
	slli t0, a0, 32
	slli t1, a1, 32
	srli t0, t0, 32
	srli t1, t1, 32
	srli t2, a0, 32
	srli a2, a1, 32
	mul a0, a0, a1
	mul a1, t0, t1
	mul t1, t1, t2
	srli a1, a1, 32
	add t1, t1, a1
	mul t0, t0, a2
	slli a1, t1, 32
	mul t2, t2, a2
	srli a1, a1, 32
	srli t1, t1, 32
	add t0, t0, a1
	add t1, t2, t1
	srli t0, t0, 32
	add a1, t1, t0
	ret
	.cfi_endproc
	.size unsigned_product, .-unsigned_product

	.balign 4
	.globl unsigned_quotient
	.type unsigned_quotient, @function
unsigned_quotient:
	.cfi_startproc
	slli t0, a0, 32
	.pushsection .rodata.cst8; .balign 8; 1: .quad 3435973837; .popsection
	ld t1, 1b
	srli t0, t0, 32
	srli t2, a0, 32
	.pushsection .rodata.cst8; .balign 8; 1: .quad 3435973836; .popsection
	ld a0, 1b
	mul a1, t0, t1
	mul t1, t2, t1
	srli a1, a1, 32
	add t1, t1, a1
	mul t0, t0, a0
	slli a1, t1, 32
	mul t2, t2, a0
	srli a0, a1, 32
	srli t1, t1, 32
	add t0, t0, a0
	add t1, t2, t1
	srli t0, t0, 32
	add t0, t1, t0
	srli a0, t0, 3
	ret
	.cfi_endproc
	.size unsigned_quotient, .-unsigned_quotient

	.balign 4
	.globl signed_product
	.type signed_product, @function
signed_product:
	.cfi_startproc
	slli t0, a0, 32
	slli t1, a1, 32
	srli t0, t0, 32
	srli t1, t1, 32
	srli t2, a0, 32
	srli a2, a1, 32
	srai a3, a0, 63
	srai a4, a1, 63
	mul a5, t0, t1
	and a3, a1, a3
	mul t1, t1, t2
	srli a5, a5, 32
	add t1, t1, a5
	mul t0, t0, a2
	slli a5, t1, 32
	mul t2, t2, a2
	srli a2, a5, 32
	srli t1, t1, 32
	add t0, t0, a2
	add t1, t2, t1
	srli t0, t0, 32
	and t2, a0, a4
	add t0, t1, t0
	mul a0, a0, a1
	sub t0, t0, a3
	sub a1, t0, t2
	ret
	.cfi_endproc
	.size signed_product, .-signed_product

	.balign 4
	.globl signed_quotient
	.type signed_quotient, @function
signed_quotient:
	.cfi_startproc
	slli t0, a0, 32
	lui t1, 419430
	srli t0, t0, 32
	addiw t1, t1, 1639
	srli t2, a0, 32
	lui a1, 419430
	addiw a1, a1, 1638
	srai a2, a0, 63
	mul a3, t0, t1
	.pushsection .rodata.cst8; .balign 8; 1: .quad 7378697629483820647; .popsection
	ld a4, 1b
	mul t1, t2, t1
	srli a3, a3, 32
	mul t0, t0, a1
	add t1, t1, a3
	mul t2, t2, a1
	slli a1, t1, 32
	srli t1, t1, 32
	srli a1, a1, 32
	add t1, t2, t1
	add t0, t0, a1
	and t2, a2, a4
	srli t0, t0, 32
	srli a0, a0, 63
	add t0, t1, t0
	sub t0, t0, t2
	srai t0, t0, 2
	add a0, t0, a0
	ret
	.cfi_endproc
	.size signed_quotient, .-signed_quotient
	.section .note.GNU-stack,"",@progbits
