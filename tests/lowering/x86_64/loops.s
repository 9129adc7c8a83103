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
	.globl calling
	.type calling, @function
calling:
	pushq %rbx
	movq %rdi, %rbx
.L2_1:
	call other
	movzbl (%rbx), %eax
	testb $1, %al
	jnz .L2_1
	popq %rbx
	ret
	.size calling, .-calling

	.balign 16
	.globl small
	.type small, @function
small:
.L3_1:
	movzbl (%rdi), %eax
	testb $1, %al
	jnz .L3_1
	ret
	.size small, .-small

	.balign 16
	.globl rare
	.type rare, @function
rare:
	testb $1, %sil
	jnz .L4_2
.L4_5:
	ret
.L4_2:
	movzbl (%rdi), %eax
	testb $1, %al
	jnz .L4_2
	jmp .L4_5
	.size rare, .-rare
	.section .note.GNU-stack,"",@progbits
