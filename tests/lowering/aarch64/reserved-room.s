	.arch armv8-a
	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl skip
	.type skip, @function
skip:
	tbz x0, #0, .L0_1
	b .L0_3
.L0_1:
	.space 40000
.L0_3:
	nop
	ret
	.size skip, .-skip
	.section .note.GNU-stack,"",@progbits
