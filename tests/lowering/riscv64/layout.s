	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl optional
	.type optional, @function
optional:
	.cfi_startproc
	beq a0, zero, .L1_3
	sd zero, 0(a0)
.L1_3:
	sd zero, 0(a1)
	sd zero, 0(a1)
	sd zero, 0(a1)
	ret
	.cfi_endproc
	.size optional, .-optional

	.balign 4
	.globl copy
	.type copy, @function
copy:
	.cfi_startproc
.L2_1:
	lbu t0, 0(a1)
	addi a1, a1, 1
	sb t0, 0(a0)
	addi a0, a0, 1
	bltu a0, a2, .L2_1
	ret
	.cfi_endproc
	.size copy, .-copy

	.balign 4
	.globl checked
	.type checked, @function
checked:
	.cfi_startproc
	beq a0, zero, .L3_1
	beq a1, zero, .L3_3
	ret
.L3_1:
	addi sp, sp, -16
	.cfi_def_cfa 2, 16
	sd ra, 0(sp)
	.cfi_offset 1, -16
	li a0, 1
.L3_5:
	li a1, 7
	call fail
.L3_3:
	.cfi_def_cfa 2, 0
	.cfi_restore 1
	addi sp, sp, -16
	.cfi_def_cfa 2, 16
	sd ra, 0(sp)
	.cfi_offset 1, -16
	li a0, 2
	j .L3_5
	.cfi_endproc
	.size checked, .-checked

	.balign 4
	.globl unoptimised
	.type unoptimised, @function
unoptimised:
	.cfi_startproc
	addi sp, sp, -16
	.cfi_def_cfa 2, 16
	sd ra, 0(sp)
	.cfi_offset 1, -16
	li a0, 1
	mv a1, a0
	call checked
	ld ra, 0(sp)
	.cfi_restore 1
	addi sp, sp, 16
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size unoptimised, .-unoptimised
	.section .note.GNU-stack,"",@progbits
