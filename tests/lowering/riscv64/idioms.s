	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl difference
	.type difference, @function
difference:
	subw a0, a0, a1
	ret
	.size difference, .-difference

	.balign 4
	.globl scaled
	.type scaled, @function
scaled:
	slli t0, a0, 8
	sub a0, a0, t0
	ret
	.size scaled, .-scaled

	.balign 4
	.globl twice
	.type twice, @function
twice:
	fadd.d fa0, fa0, fa0
	ret
	.size twice, .-twice

	.balign 4
	.globl shifted
	.type shifted, @function
shifted:
	srli t0, a0, 32
	andi t1, a1, 15
	srlw a0, t0, t1
	ret
	.size shifted, .-shifted
	.section .note.GNU-stack,"",@progbits
