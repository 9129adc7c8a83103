	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl difference
	.type difference, @function
difference:
	.cfi_startproc
	subw a0, a0, a1
	ret
	.cfi_endproc
	.size difference, .-difference

	.balign 4
	.globl scaled
	.type scaled, @function
scaled:
	.cfi_startproc
	slli t0, a0, 8
	sub a0, a0, t0
	ret
	.cfi_endproc
	.size scaled, .-scaled

	.balign 4
	.globl twice
	.type twice, @function
twice:
	.cfi_startproc
	fadd.d fa0, fa0, fa0
	ret
	.cfi_endproc
	.size twice, .-twice

	.balign 4
	.globl shifted
	.type shifted, @function
shifted:
	.cfi_startproc
	srli t0, a0, 32
	andi t1, a1, 15
	srlw a0, t0, t1
	ret
	.cfi_endproc
	.size shifted, .-shifted
	.section .note.GNU-stack,"",@progbits
