	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl nested
	.type nested, @function
nested:
	xorps %xmm1, %xmm1
	movq %rsi, %rax
	jmp .L1_1
.L1_5:
	movaps %xmm0, %xmm1
.L1_1:
	movq %rsi, %rcx
	.balign 64,,24
.L1_2:
	movaps (%rdi), %xmm0
	movaps (%rdi), %xmm2
	psrlq $3, %xmm2
	paddq %xmm0, %xmm1
	paddq %xmm2, %xmm1
	subq $1, %rcx
	jnz .L1_2
	movaps %xmm1, %xmm0
	psrlq $47, %xmm0
	pxor %xmm1, %xmm0
	subq $1, %rax
	jnz .L1_5
	ret
	.size nested, .-nested

	.balign 16
	.globl branching
	.type branching, @function
branching:
	.balign 64,,24
.L2_1:
	movl (%rdi), %eax
	testb $1, %al
	jnz .L2_2
	movw $2, (%rdi)
.L2_4:
	movb $3, (%rdi)
	movb $4, (%rdi)
	movb $5, (%rdi)
	movzbl (%rdi), %eax
	testb $1, %al
	jnz .L2_1
	ret
.L2_2:
	movl $1, (%rdi)
	jmp .L2_4
	.size branching, .-branching

	.balign 16
	.globl calling
	.type calling, @function
calling:
	pushq %rbx
	movq %rdi, %rbx
.L3_1:
	call other
	movzbl (%rbx), %eax
	testb $1, %al
	jnz .L3_1
	popq %rbx
	ret
	.size calling, .-calling

	.balign 16
	.globl small
	.type small, @function
small:
.L4_1:
	movzbl (%rdi), %eax
	testb $1, %al
	jnz .L4_1
	ret
	.size small, .-small

	.balign 16
	.globl rare
	.type rare, @function
rare:
	testb $1, %sil
	jnz .L5_2
.L5_5:
	ret
.L5_2:
	movzbl (%rdi), %eax
	testb $1, %al
	jnz .L5_2
	jmp .L5_5
	.size rare, .-rare
	.section .note.GNU-stack,"",@progbits
