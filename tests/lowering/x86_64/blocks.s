	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl same
	.type same, @function
same:
	movq (%rdi), %rax
	xorq (%rsi), %rax
	movq 7(%rdi), %rcx
	xorq 7(%rsi), %rcx
	orq %rcx, %rax
	testq %rax, %rax
	setz %al
	movzbl %al, %eax
	ret
	.size same, .-same

	.balign 16
	.globl too_long
	.type too_long, @function
too_long:
	movl $33, %edx
	jmp bcmp
	.size too_long, .-too_long

	.balign 16
	.globl no_builtin
	.type no_builtin, @function
no_builtin:
	movl $8, %edx
	jmp bcmp
	.size no_builtin, .-no_builtin

	.balign 16
	.globl no_builtins
	.type no_builtins, @function
no_builtins:
	movl $8, %edx
	jmp bcmp
	.size no_builtins, .-no_builtins

	.balign 16
	.globl not_this_builtin
	.type not_this_builtin, @function
not_this_builtin:
	movl $8, %edx
	jmp bcmp
	.size not_this_builtin, .-not_this_builtin

	.balign 16
	.globl highest_first
	.type highest_first, @function
highest_first:
	movzwl (%rdi), %eax
	rolw $8, %ax
	movzwl %ax, %eax
	ret
	.size highest_first, .-highest_first

	.balign 16
	.globl constants8
	.type constants8, @function
constants8:
	movw $767, 0(%rdi)
	movw $-1021, 16(%rdi)
	ret
	.size constants8, .-constants8

	.balign 16
	.globl constants16
	.type constants16, @function
constants16:
	movl $196607, 0(%rdi)
	movl $-262141, 16(%rdi)
	ret
	.size constants16, .-constants16

	.balign 16
	.globl constants32
	.type constants32, @function
constants32:
	movq $1, 0(%rdi)
	movq $3, 16(%rdi)
	ret
	.size constants32, .-constants32

	.balign 16
	.globl literal
	.type literal, @function
literal:
	movl (%rdi), %eax
	xorl $2004444523, %eax
	movl 3(%rdi), %ecx
	xorl $1685221239, %ecx
	orl %ecx, %eax
	testl %eax, %eax
	setz %al
	ret
	.size literal, .-literal

	.balign 16
	.globl no_literal
	.type no_literal, @function
no_literal:
	movl changing+0(%rip), %eax
	xorl (%rdi), %eax
	testl %eax, %eax
	setz %al
	ret
	.size no_literal, .-no_literal

	.section ".rodata","a",@progbits
.Lword:
	.asciz "keyword"

	.section ".data","aw",@progbits
	.globl changing
	.type changing, @object
changing:
	.asciz "keyword"
	.size changing, 8
	.section .note.GNU-stack,"",@progbits
