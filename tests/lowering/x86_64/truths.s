	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl either
	.type either, @function
either:
	cmpq %rcx, %rdx
	setbe %al
	movl $1, %ecx
	cmpq %rsi, %rdi
	cmovnaeq %rcx, %rax
	ret
	.size either, .-either
	.section .note.GNU-stack,"",@progbits
