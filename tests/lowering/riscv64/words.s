	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl arithmetic
	.type arithmetic, @function
arithmetic:
	addw t0, a0, a1
	andi t0, t0, -256
	srliw t2, t0, 3
	xor a0, a0, t2
	divuw a0, a0, a1
	ret
	.size arithmetic, .-arithmetic

	.balign 4
	.globl count_below
	.type count_below, @function
count_below:
	mv a2, a0
	li a0, 0
.L1_1:
	slli t2, a0, 2
	add a3, a2, t2
	lw a3, 0(a3)
	addiw a0, a0, 1
	bltu a3, a1, .L1_1
	ret
	.size count_below, .-count_below

	.balign 4
	.globl truncate
	.type truncate, @function
truncate:
	sext.w a0, a0
	ret
	.size truncate, .-truncate

	.balign 4
	.globl unsigned_index
	.type unsigned_index, @function
unsigned_index:
	lwu t0, 0(a1)
	slli t0, t0, 3
	add t2, a0, t0
	ld a0, 0(t2)
	ret
	.size unsigned_index, .-unsigned_index
	.section .note.GNU-stack,"",@progbits
