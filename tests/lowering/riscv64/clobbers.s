	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl clobbers
	.type clobbers, @function
clobbers:
	.cfi_startproc
	addi sp, sp, -16
	.cfi_def_cfa 2, 16
	sd ra, 0(sp)
	.cfi_offset 1, -16
	nop
	ld ra, 0(sp)
	.cfi_restore 1
	addi sp, sp, 16
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size clobbers, .-clobbers
	.section .note.GNU-stack,"",@progbits
