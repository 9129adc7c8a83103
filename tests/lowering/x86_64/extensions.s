	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl fshl_q
	.type fshl_q, @function
fshl_q:
	rorxq $59, %rdi, %rcx
	movq %rcx, (%rdx)
	movq %rdi, %rax
	ret
	.size fshl_q, .-fshl_q

	.balign 16
	.globl fshr_q
	.type fshr_q, @function
fshr_q:
	rorxq $5, %rdi, %rcx
	movq %rcx, (%rdx)
	movq %rdi, %rax
	ret
	.size fshr_q, .-fshr_q

	.balign 16
	.globl fshl_l
	.type fshl_l, @function
fshl_l:
	rorxl $27, %edi, %ecx
	movl %ecx, (%rdx)
	movq %rdi, %rax
	ret
	.size fshl_l, .-fshl_l

	.balign 16
	.globl fshr_l
	.type fshr_l, @function
fshr_l:
	rorxl $5, %edi, %ecx
	movl %ecx, (%rdx)
	movq %rdi, %rax
	ret
	.size fshr_l, .-fshr_l

	.balign 16
	.globl pmulld
	.type pmulld, @function
pmulld:
	pmulld %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmulld, .-pmulld

	.balign 16
	.globl pminsb
	.type pminsb, @function
pminsb:
	pminsb %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pminsb, .-pminsb

	.balign 16
	.globl pmaxsb
	.type pmaxsb, @function
pmaxsb:
	pmaxsb %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmaxsb, .-pmaxsb

	.balign 16
	.globl pminsd
	.type pminsd, @function
pminsd:
	pminsd %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pminsd, .-pminsd

	.balign 16
	.globl pmaxsd
	.type pmaxsd, @function
pmaxsd:
	pmaxsd %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmaxsd, .-pmaxsd

	.balign 16
	.globl pminuw
	.type pminuw, @function
pminuw:
	pminuw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pminuw, .-pminuw

	.balign 16
	.globl pmaxuw
	.type pmaxuw, @function
pmaxuw:
	pmaxuw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmaxuw, .-pmaxuw

	.balign 16
	.globl pminud
	.type pminud, @function
pminud:
	pminud %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pminud, .-pminud

	.balign 16
	.globl pmaxud
	.type pmaxud, @function
pmaxud:
	pmaxud %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmaxud, .-pmaxud
	.section .note.GNU-stack,"",@progbits
