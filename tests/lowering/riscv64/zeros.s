	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl aligned
	.type aligned, @function
aligned:
	sh zero, 0(a0)
	sw zero, 8(a0)
	sd zero, 16(a0)
	ret
	.size aligned, .-aligned

	.balign 4
	.globl unaligned
	.type unaligned, @function
unaligned:
	sb zero, 0(a0)
	sb zero, 1(a0)
	sh zero, 8(a0)
	sh zero, 10(a0)
	ret
	.size unaligned, .-unaligned
	.section .note.GNU-stack,"",@progbits
