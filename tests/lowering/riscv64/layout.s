	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl optional
	.type optional, @function
optional:
	beq a0, zero, .L1_3
	sd zero, 0(a0)
.L1_3:
	sd zero, 0(a1)
	sd zero, 0(a1)
	sd zero, 0(a1)
	ret
	.size optional, .-optional

	.balign 4
	.globl copy
	.type copy, @function
copy:
.L2_1:
	lbu t0, 0(a1)
	addi a1, a1, 1
	sb t0, 0(a0)
	addi a0, a0, 1
	bltu a0, a2, .L2_1
	ret
	.size copy, .-copy

	.balign 4
	.globl checked
	.type checked, @function
checked:
	beq a0, zero, .L3_1
	beq a1, zero, .L3_3
	ret
.L3_1:
	addi sp, sp, -16
	sd ra, 0(sp)
	li a0, 1
.L3_5:
	li a1, 7
	call fail
.L3_3:
	addi sp, sp, -16
	sd ra, 0(sp)
	li a0, 2
	j .L3_5
	.size checked, .-checked

	.balign 4
	.globl unoptimised
	.type unoptimised, @function
unoptimised:
	addi sp, sp, -16
	sd ra, 0(sp)
	li a0, 1
	mv a1, a0
	call checked
	ld ra, 0(sp)
	addi sp, sp, 16
	ret
	.size unoptimised, .-unoptimised
	.section .note.GNU-stack,"",@progbits
