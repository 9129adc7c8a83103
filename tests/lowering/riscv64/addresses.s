	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl neighbours
	.type neighbours, @function
neighbours:
	.cfi_startproc
	slli t0, a1, 3
	add t0, a0, t0
	fsd fa0, 0(t0)
	fsd fa0, 16(t0)
	fsd fa0, 32(t0)
	ret
	.cfi_endproc
	.size neighbours, .-neighbours

	.balign 4
	.globl signed
	.type signed, @function
signed:
	.cfi_startproc
	sext.w t0, a1
	slli t0, t0, 2
	add t0, a0, t0
	sw a2, 0(t0)
	sw a2, -4(t0)
	ret
	.cfi_endproc
	.size signed, .-signed

	.balign 4
	.globl unsigned
	.type unsigned, @function
unsigned:
	.cfi_startproc
	slli t0, a1, 32
	srli t0, t0, 30
	add t0, a0, t0
	sw a2, 0(t0)
	sw a2, 4(t0)
	ret
	.cfi_endproc
	.size unsigned, .-unsigned

	.balign 4
	.globl wrapping
	.type wrapping, @function
wrapping:
	.cfi_startproc
	addiw t0, a1, 1
	slli t1, a1, 32
	slli t0, t0, 32
	srli t1, t1, 30
	srli t0, t0, 30
	add t1, a0, t1
	add t0, a0, t0
	sw a2, 0(t1)
	sw a2, 0(t0)
	ret
	.cfi_endproc
	.size wrapping, .-wrapping
	.section .note.GNU-stack,"",@progbits
