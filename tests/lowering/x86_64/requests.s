	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl copy_without_call
	.type copy_without_call, @function
copy_without_call:
	xorl %eax, %eax
	jmp .L3_1
	.balign 64,,24
.L3_2:
	movzbl 0(%rsi,%rax,1), %ecx
	movb %cl, 0(%rdi,%rax,1)
	incq %rax
.L3_1:
	cmpq %rdx, %rax
	jnz .L3_2
	ret
	.size copy_without_call, .-copy_without_call

	.balign 16
	.globl aligned_for_assembly
	.type aligned_for_assembly, @function
aligned_for_assembly:
	addq $-8, %rsp
	call take
	addq $8, %rsp
	ret
	.size aligned_for_assembly, .-aligned_for_assembly

	.balign 16
	.globl frame_outlives_call
	.type frame_outlives_call, @function
frame_outlives_call:
	pushq %rbp
	movq %rsp, %rbp
	movq %rbp, %rdi
	call take
	popq %rbp
	ret
	.size frame_outlives_call, .-frame_outlives_call

	.balign 16
	.globl allocas_above_arguments
	.type allocas_above_arguments, @function
allocas_above_arguments:
	pushq %rbp
	addq $-16, %rsp
	movq %rsp, %rbp
	movq %rsp, %rax
	addq $16, %rax
	subq %rdi, %rax
	andq $-16, %rax
	leaq -16(%rax), %rcx
	movq %rcx, %rsp
	movq %rsp, %rcx
	movq $0, (%rcx)
	movq $0, 8(%rcx)
	xorl %ecx, %ecx
	movq %rcx, %rdx
	movq %rcx, %rsi
	movq %rax, %rdi
	movq %rcx, %r8
	movq %rcx, %r9
	call take_many
	movl $16, %eax
	leaq 16(%rbp), %rsp
	popq %rbp
	ret
	.size allocas_above_arguments, .-allocas_above_arguments

	.balign 16
	.globl same_result_address
	.type same_result_address, @function
same_result_address:
	jmp fill
	.size same_result_address, .-same_result_address

	.balign 16
	.globl cycles
	.type cycles, @function
cycles:
	rdtsc
	shlq $32, %rdx
	orq %rdx, %rax
	ret
	.size cycles, .-cycles

	.balign 16
	.globl signal_fence
	.type signal_fence, @function
signal_fence:
	movl $1, (%rdi)
	movl $2, (%rdi)
	ret
	.size signal_fence, .-signal_fence

	.balign 16
	.globl naked
	.type naked, @function
naked:
	movl $7, %eax; ret
	.size naked, .-naked
	.section .deplibs,"MS",@0x6fff4c04,1
	.asciz "m"
	.section .note.GNU-stack,"",@progbits
