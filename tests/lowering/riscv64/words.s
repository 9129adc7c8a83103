	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl arithmetic
	.type arithmetic, @function
arithmetic:
	.cfi_startproc
	addw t0, a0, a1
	andi t0, t0, -256
	srliw t0, t0, 3
	xor t0, a0, t0
	divuw a0, t0, a1
	ret
	.cfi_endproc
	.size arithmetic, .-arithmetic

	.balign 4
	.globl count_below
	.type count_below, @function
count_below:
	.cfi_startproc
	li t0, 0
.L1_1:
	slli t1, t0, 2
	add t1, a0, t1
	lw t1, 0(t1)
	addiw t0, t0, 1
	bltu t1, a1, .L1_1
	mv a0, t0
	ret
	.cfi_endproc
	.size count_below, .-count_below

	.balign 4
	.globl truncate
	.type truncate, @function
truncate:
	.cfi_startproc
	sext.w a0, a0
	ret
	.cfi_endproc
	.size truncate, .-truncate

	.balign 4
	.globl unsigned_index
	.type unsigned_index, @function
unsigned_index:
	.cfi_startproc
	lwu t0, 0(a1)
	slli t0, t0, 3
	add t0, a0, t0
	ld a0, 0(t0)
	ret
	.cfi_endproc
	.size unsigned_index, .-unsigned_index
	.section .note.GNU-stack,"",@progbits
