	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl neighbours
	.type neighbours, @function
neighbours:
	slli t0, a1, 3
	add t1, a0, t0
	fsd fa0, 0(t1)
	fsd fa0, 16(t1)
	fsd fa0, 32(t1)
	ret
	.size neighbours, .-neighbours

	.balign 4
	.globl signed
	.type signed, @function
signed:
	sext.w t0, a1
	slli t1, t0, 2
	add a0, a0, t1
	sw a2, 0(a0)
	sw a2, -4(a0)
	ret
	.size signed, .-signed

	.balign 4
	.globl unsigned
	.type unsigned, @function
unsigned:
	slli t0, a1, 32
	srli t1, t0, 30
	add a0, a0, t1
	sw a2, 0(a0)
	sw a2, 4(a0)
	ret
	.size unsigned, .-unsigned

	.balign 4
	.globl wrapping
	.type wrapping, @function
wrapping:
	slli t0, a1, 32
	srli t1, t0, 30
	add a3, a0, t1
	sw a2, 0(a3)
	addiw a1, a1, 1
	slli a3, a1, 32
	srli a5, a3, 30
	add a7, a0, a5
	sw a2, 0(a7)
	ret
	.size wrapping, .-wrapping
	.section .note.GNU-stack,"",@progbits
