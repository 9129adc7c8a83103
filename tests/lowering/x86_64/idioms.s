	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl address
	.type address, @function
address:
	leaq 20(%rdi,%rsi,8), %rax
	ret
	.size address, .-address

	.balign 16
	.globl modify
	.type modify, @function
modify:
	xorl %edx, 0(%rdi,%rsi,4)
	ret
	.size modify, .-modify

	.balign 16
	.globl choose
	.type choose, @function
choose:
	cmpb $10, (%rdi)
	cmovzq %rsi, %rdx
	movq %rdx, %rax
	ret
	.size choose, .-choose

	.balign 16
	.globl divide_once
	.type divide_once, @function
divide_once:
	movq %rdi, %rax
	cltd
	idivl %esi
	xorl %edx, %eax
	ret
	.size divide_once, .-divide_once

	.balign 16
	.globl truncate_for_nothing
	.type truncate_for_nothing, @function
truncate_for_nothing:
	imull %esi, %edi
	movq %rdi, %rax
	ret
	.size truncate_for_nothing, .-truncate_for_nothing

	.balign 16
	.globl count
	.type count, @function
count:
	movl $1, %eax
	lock xaddl %eax, (%rdi)
	ret
	.size count, .-count

	.balign 16
	.globl release_then_publish
	.type release_then_publish, @function
release_then_publish:
	movq %rdx, (%rdi)
	movq %rdx, %rax
	xchgq %rax, (%rsi)
	ret
	.size release_then_publish, .-release_then_publish

	.balign 16
	.globl reverse
	.type reverse, @function
reverse:
	pshufd $27, %xmm0, %xmm0
	ret
	.size reverse, .-reverse

	.balign 16
	.globl signs
	.type signs, @function
signs:
	pmovmskb %xmm0, %eax
	ret
	.size signs, .-signs

	.balign 16
	.globl product_of_halves
	.type product_of_halves, @function
product_of_halves:
	pshufd $49, %xmm0, %xmm1
	pmuludq %xmm1, %xmm0
	ret
	.size product_of_halves, .-product_of_halves
	.section .note.GNU-stack,"",@progbits
