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

	.balign 4
	.globl far_fields
	.type far_fields, @function
far_fields:
	lui t0, 16
	addiw t0, t0, -1496
	add t0, a0, t0
	ld t1, 0(t0)
	ld t2, 8(t0)
	ld a0, 960(t0)
	sd t1, 8(t0)
	sd t2, 0(t0)
	ret
	.size far_fields, .-far_fields

	.balign 4
	.globl unaligned_copy
	.type unaligned_copy, @function
unaligned_copy:
	lbu t0, 0(a1)
	lbu t1, 1(a1)
	lbu t2, 2(a1)
	lbu a2, 3(a1)
	lbu a3, 4(a1)
	lbu a4, 5(a1)
	lbu a5, 6(a1)
	lbu a1, 7(a1)
	sb t0, 0(a0)
	sb t1, 1(a0)
	sb t2, 2(a0)
	sb a2, 3(a0)
	sb a3, 4(a0)
	sb a4, 5(a0)
	sb a5, 6(a0)
	sb a1, 7(a0)
	ret
	.size unaligned_copy, .-unaligned_copy
	.section .note.GNU-stack,"",@progbits
