	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl commute_andq
	.type commute_andq, @function
commute_andq:
	andq %rdi, %rsi
	movq %rsi, (%rdx)
	movq %rdi, %rax
	ret
	.size commute_andq, .-commute_andq

	.balign 16
	.globl commute_orq
	.type commute_orq, @function
commute_orq:
	orq %rdi, %rsi
	movq %rsi, (%rdx)
	movq %rdi, %rax
	ret
	.size commute_orq, .-commute_orq

	.balign 16
	.globl commute_xorq
	.type commute_xorq, @function
commute_xorq:
	xorq %rdi, %rsi
	movq %rsi, (%rdx)
	movq %rdi, %rax
	ret
	.size commute_xorq, .-commute_xorq

	.balign 16
	.globl product_q
	.type product_q, @function
product_q:
	imulq %rdi, %rsi
	movq %rsi, (%rdx)
	movq %rdi, %rax
	ret
	.size product_q, .-product_q

	.balign 16
	.globl twice_q
	.type twice_q, @function
twice_q:
	leaq 0(%rdi,%rdi,1), %rcx
	movq %rcx, (%rdx)
	movq %rdi, %rax
	ret
	.size twice_q, .-twice_q

	.balign 16
	.globl scale_q
	.type scale_q, @function
scale_q:
	leaq 0(,%rdi,8), %rcx
	movq %rcx, (%rdx)
	movq %rdi, %rax
	ret
	.size scale_q, .-scale_q

	.balign 16
	.globl choice_q
	.type choice_q, @function
choice_q:
	cmpq $9, %rdi
	cmovaeq %rdi, %rsi
	movq %rsi, (%rdx)
	movq %rdi, %rax
	ret
	.size choice_q, .-choice_q

	.balign 16
	.globl increment_q
	.type increment_q, @function
increment_q:
	incq %rdi
	ret
	.size increment_q, .-increment_q

	.balign 16
	.globl decrement_q
	.type decrement_q, @function
decrement_q:
	decq %rdi
	ret
	.size decrement_q, .-decrement_q

	.balign 16
	.globl constant_q
	.type constant_q, @function
constant_q:
	addq $9, %rdi
	ret
	.size constant_q, .-constant_q

	.balign 16
	.globl add_index_q
	.type add_index_q, @function
add_index_q:
	addq %rsi, %rdi
	movq %rsi, (%rdx)
	ret
	.size add_index_q, .-add_index_q

	.balign 16
	.globl add_base_q
	.type add_base_q, @function
add_base_q:
	addq %rdi, %rsi
	movq %rdi, (%rdx)
	ret
	.size add_base_q, .-add_base_q

	.balign 16
	.globl share_step_q
	.type share_step_q, @function
share_step_q:
	subq $3, %rdi
	cmovzq %rdx, %rdi
	movq %rdi, %rax
	ret
	.size share_step_q, .-share_step_q

	.balign 16
	.globl share_difference_q
	.type share_difference_q, @function
share_difference_q:
	subq %rsi, %rdi
	cmovnaeq %rdx, %rdi
	movq %rdi, %rax
	ret
	.size share_difference_q, .-share_difference_q

	.balign 16
	.globl fold_subq
	.type fold_subq, @function
fold_subq:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rax, (%rsp)
	movq %rcx, 8(%rsp)
	movq (%rsp), %rax
	subq 8(%rsp), %rax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_subq, .-fold_subq

	.balign 16
	.globl fold_andq
	.type fold_andq, @function
fold_andq:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rax, (%rsp)
	movq %rcx, 8(%rsp)
	movq (%rsp), %rax
	andq 8(%rsp), %rax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_andq, .-fold_andq

	.balign 16
	.globl fold_orq
	.type fold_orq, @function
fold_orq:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rax, (%rsp)
	movq %rcx, 8(%rsp)
	movq (%rsp), %rax
	orq 8(%rsp), %rax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_orq, .-fold_orq

	.balign 16
	.globl fold_xorq
	.type fold_xorq, @function
fold_xorq:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rax, (%rsp)
	movq %rcx, 8(%rsp)
	movq (%rsp), %rax
	xorq 8(%rsp), %rax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_xorq, .-fold_xorq

	.balign 16
	.globl fold_index_q
	.type fold_index_q, @function
fold_index_q:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rax, (%rsp)
	movq %rcx, 8(%rsp)
	movq (%rsp), %rax
	addq 8(%rsp), %rax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_index_q, .-fold_index_q

	.balign 16
	.globl fold_base_q
	.type fold_base_q, @function
fold_base_q:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	addq (%rsp), %rax
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_base_q, .-fold_base_q

	.balign 16
	.globl fold_product_q
	.type fold_product_q, @function
fold_product_q:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rax, (%rsp)
	movq %rcx, 8(%rsp)
	movq (%rsp), %rax
	imulq 8(%rsp), %rax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_product_q, .-fold_product_q

	.balign 16
	.globl commute_andl
	.type commute_andl, @function
commute_andl:
	andl %edi, %esi
	movl %esi, (%rdx)
	movq %rdi, %rax
	ret
	.size commute_andl, .-commute_andl

	.balign 16
	.globl commute_orl
	.type commute_orl, @function
commute_orl:
	orl %edi, %esi
	movl %esi, (%rdx)
	movq %rdi, %rax
	ret
	.size commute_orl, .-commute_orl

	.balign 16
	.globl commute_xorl
	.type commute_xorl, @function
commute_xorl:
	xorl %edi, %esi
	movl %esi, (%rdx)
	movq %rdi, %rax
	ret
	.size commute_xorl, .-commute_xorl

	.balign 16
	.globl product_l
	.type product_l, @function
product_l:
	imull %edi, %esi
	movl %esi, (%rdx)
	movq %rdi, %rax
	ret
	.size product_l, .-product_l

	.balign 16
	.globl twice_l
	.type twice_l, @function
twice_l:
	leal 0(%rdi,%rdi,1), %ecx
	movl %ecx, (%rdx)
	movq %rdi, %rax
	ret
	.size twice_l, .-twice_l

	.balign 16
	.globl scale_l
	.type scale_l, @function
scale_l:
	leal 0(,%rdi,8), %ecx
	movl %ecx, (%rdx)
	movq %rdi, %rax
	ret
	.size scale_l, .-scale_l

	.balign 16
	.globl choice_l
	.type choice_l, @function
choice_l:
	cmpl $9, %edi
	cmovael %edi, %esi
	movl %esi, (%rdx)
	movq %rdi, %rax
	ret
	.size choice_l, .-choice_l

	.balign 16
	.globl increment_l
	.type increment_l, @function
increment_l:
	incl %edi
	ret
	.size increment_l, .-increment_l

	.balign 16
	.globl decrement_l
	.type decrement_l, @function
decrement_l:
	decl %edi
	ret
	.size decrement_l, .-decrement_l

	.balign 16
	.globl constant_l
	.type constant_l, @function
constant_l:
	addl $9, %edi
	ret
	.size constant_l, .-constant_l

	.balign 16
	.globl add_index_l
	.type add_index_l, @function
add_index_l:
	addl %esi, %edi
	movl %esi, (%rdx)
	ret
	.size add_index_l, .-add_index_l

	.balign 16
	.globl add_base_l
	.type add_base_l, @function
add_base_l:
	addl %edi, %esi
	movl %edi, (%rdx)
	ret
	.size add_base_l, .-add_base_l

	.balign 16
	.globl share_step_l
	.type share_step_l, @function
share_step_l:
	subl $3, %edi
	cmovzl %edx, %edi
	movq %rdi, %rax
	ret
	.size share_step_l, .-share_step_l

	.balign 16
	.globl share_difference_l
	.type share_difference_l, @function
share_difference_l:
	subl %esi, %edi
	cmovnael %edx, %edi
	movq %rdi, %rax
	ret
	.size share_difference_l, .-share_difference_l

	.balign 16
	.globl fold_subl
	.type fold_subl, @function
fold_subl:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rcx, %rdx
	movl %eax, %ecx
	movq %rax, (%rsp)
	movq %rcx, %rax
	movq %rdx, 8(%rsp)
	movq (%rsp), %rax
	subl 8(%rsp), %eax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_subl, .-fold_subl

	.balign 16
	.globl fold_andl
	.type fold_andl, @function
fold_andl:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rcx, %rdx
	movl %eax, %ecx
	movq %rax, (%rsp)
	movq %rcx, %rax
	movq %rdx, 8(%rsp)
	movq (%rsp), %rax
	andl 8(%rsp), %eax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_andl, .-fold_andl

	.balign 16
	.globl fold_orl
	.type fold_orl, @function
fold_orl:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rcx, %rdx
	movl %eax, %ecx
	movq %rax, (%rsp)
	movq %rcx, %rax
	movq %rdx, 8(%rsp)
	movq (%rsp), %rax
	orl 8(%rsp), %eax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_orl, .-fold_orl

	.balign 16
	.globl fold_xorl
	.type fold_xorl, @function
fold_xorl:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rcx, %rdx
	movl %eax, %ecx
	movq %rax, (%rsp)
	movq %rcx, %rax
	movq %rdx, 8(%rsp)
	movq (%rsp), %rax
	xorl 8(%rsp), %eax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_xorl, .-fold_xorl

	.balign 16
	.globl fold_index_l
	.type fold_index_l, @function
fold_index_l:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rcx, %rdx
	movl %eax, %ecx
	movq %rax, (%rsp)
	movq %rcx, %rax
	movq %rdx, 8(%rsp)
	movq (%rsp), %rax
	addl 8(%rsp), %eax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_index_l, .-fold_index_l

	.balign 16
	.globl fold_base_l
	.type fold_base_l, @function
fold_base_l:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	addl (%rsp), %eax
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_base_l, .-fold_base_l

	.balign 16
	.globl fold_product_l
	.type fold_product_l, @function
fold_product_l:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	addq $-24, %rsp
	movq %rcx, %rdx
	movl %eax, %ecx
	movq %rax, (%rsp)
	movq %rcx, %rax
	movq %rdx, 8(%rsp)
	movq (%rsp), %rax
	imull 8(%rsp), %eax
	addq $24, %rsp
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size fold_product_l, .-fold_product_l

	.balign 16
	.globl clear
	.type clear, @function
clear:
	xorl %eax, %eax
	ret
	.size clear, .-clear

	.balign 16
	.globl compare_i64
	.type compare_i64, @function
compare_i64:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	cmpq $9, (%rsp)
	setnae %al
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size compare_i64, .-compare_i64

	.balign 16
	.globl compare_i32
	.type compare_i32, @function
compare_i32:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	cmpl $9, (%rsp)
	setnae %al
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size compare_i32, .-compare_i32

	.balign 16
	.globl compare_i8
	.type compare_i8, @function
compare_i8:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	cmpb $9, (%rsp)
	setnae %al
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size compare_i8, .-compare_i8

	.balign 16
	.globl test_reload
	.type test_reload, @function
test_reload:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	testb $6, (%rsp)
	setz %al
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size test_reload, .-test_reload

	.balign 16
	.globl extend_i8
	.type extend_i8, @function
extend_i8:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	movzbl (%rsp), %eax
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size extend_i8, .-extend_i8

	.balign 16
	.globl extend_i16
	.type extend_i16, @function
extend_i16:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	movzwl (%rsp), %eax
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size extend_i16, .-extend_i16

	.balign 16
	.globl extend_i32
	.type extend_i32, @function
extend_i32:
	pushq %rbx
	pushq %rbp
	pushq %r12
	pushq %r13
	pushq %r14
	pushq %r15
	pushq %rcx
	movq %rdi, (%rsp)
	movslq (%rsp), %rax
	popq %rcx
	popq %r15
	popq %r14
	popq %r13
	popq %r12
	popq %rbp
	popq %rbx
	ret
	.size extend_i32, .-extend_i32

	.balign 16
	.globl test_i16
	.type test_i16, @function
test_i16:
	testb $6, %dil
	setz %al
	ret
	.size test_i16, .-test_i16

	.balign 16
	.globl test_i32
	.type test_i32, @function
test_i32:
	testb $6, %dil
	setz %al
	ret
	.size test_i32, .-test_i32

	.balign 16
	.globl test_i64
	.type test_i64, @function
test_i64:
	testb $6, %dil
	setz %al
	ret
	.size test_i64, .-test_i64

	.balign 16
	.globl add_f32
	.type add_f32, @function
add_f32:
	addss %xmm0, %xmm1
	movss %xmm1, (%rdi)
	ret
	.size add_f32, .-add_f32

	.balign 16
	.globl add_4xf32
	.type add_4xf32, @function
add_4xf32:
	addps %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size add_4xf32, .-add_4xf32

	.balign 16
	.globl mul_f32
	.type mul_f32, @function
mul_f32:
	mulss %xmm0, %xmm1
	movss %xmm1, (%rdi)
	ret
	.size mul_f32, .-mul_f32

	.balign 16
	.globl mul_4xf32
	.type mul_4xf32, @function
mul_4xf32:
	mulps %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size mul_4xf32, .-mul_4xf32

	.balign 16
	.globl keep_f32
	.type keep_f32, @function
keep_f32:
	testb $1, %dil
	jz 1f
	movaps %xmm0, %xmm1
	1:
	movss %xmm1, (%rsi)
	ret
	.size keep_f32, .-keep_f32

	.balign 16
	.globl add_f64
	.type add_f64, @function
add_f64:
	addsd %xmm0, %xmm1
	movsd %xmm1, (%rdi)
	ret
	.size add_f64, .-add_f64

	.balign 16
	.globl add_2xf64
	.type add_2xf64, @function
add_2xf64:
	addpd %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size add_2xf64, .-add_2xf64

	.balign 16
	.globl mul_f64
	.type mul_f64, @function
mul_f64:
	mulsd %xmm0, %xmm1
	movsd %xmm1, (%rdi)
	ret
	.size mul_f64, .-mul_f64

	.balign 16
	.globl mul_2xf64
	.type mul_2xf64, @function
mul_2xf64:
	mulpd %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size mul_2xf64, .-mul_2xf64

	.balign 16
	.globl keep_f64
	.type keep_f64, @function
keep_f64:
	testb $1, %dil
	jz 1f
	movaps %xmm0, %xmm1
	1:
	movsd %xmm1, (%rsi)
	ret
	.size keep_f64, .-keep_f64

	.balign 16
	.globl pand
	.type pand, @function
pand:
	pand %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pand, .-pand

	.balign 16
	.globl por
	.type por, @function
por:
	por %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size por, .-por

	.balign 16
	.globl pxor
	.type pxor, @function
pxor:
	pxor %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pxor, .-pxor

	.balign 16
	.globl paddb
	.type paddb, @function
paddb:
	paddb %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddb, .-paddb

	.balign 16
	.globl paddw
	.type paddw, @function
paddw:
	paddw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddw, .-paddw

	.balign 16
	.globl paddd
	.type paddd, @function
paddd:
	paddd %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddd, .-paddd

	.balign 16
	.globl paddq
	.type paddq, @function
paddq:
	paddq %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddq, .-paddq

	.balign 16
	.globl paddsb
	.type paddsb, @function
paddsb:
	paddsb %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddsb, .-paddsb

	.balign 16
	.globl paddsw
	.type paddsw, @function
paddsw:
	paddsw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddsw, .-paddsw

	.balign 16
	.globl paddusb
	.type paddusb, @function
paddusb:
	paddusb %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddusb, .-paddusb

	.balign 16
	.globl paddusw
	.type paddusw, @function
paddusw:
	paddusw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size paddusw, .-paddusw

	.balign 16
	.globl pminub
	.type pminub, @function
pminub:
	pminub %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pminub, .-pminub

	.balign 16
	.globl pmaxub
	.type pmaxub, @function
pmaxub:
	pmaxub %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmaxub, .-pmaxub

	.balign 16
	.globl pminsw
	.type pminsw, @function
pminsw:
	pminsw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pminsw, .-pminsw

	.balign 16
	.globl pmaxsw
	.type pmaxsw, @function
pmaxsw:
	pmaxsw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmaxsw, .-pmaxsw

	.balign 16
	.globl pmullw
	.type pmullw, @function
pmullw:
	pmullw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmullw, .-pmullw

	.balign 16
	.globl pmulhw
	.type pmulhw, @function
pmulhw:
	pmulhw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmulhw, .-pmulhw

	.balign 16
	.globl pmulhuw
	.type pmulhuw, @function
pmulhuw:
	pmulhuw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmulhuw, .-pmulhuw

	.balign 16
	.globl pmuludq
	.type pmuludq, @function
pmuludq:
	pmuludq %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pmuludq, .-pmuludq

	.balign 16
	.globl pcmpeqb
	.type pcmpeqb, @function
pcmpeqb:
	pcmpeqb %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pcmpeqb, .-pcmpeqb

	.balign 16
	.globl pcmpeqw
	.type pcmpeqw, @function
pcmpeqw:
	pcmpeqw %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pcmpeqw, .-pcmpeqw

	.balign 16
	.globl pcmpeqd
	.type pcmpeqd, @function
pcmpeqd:
	pcmpeqd %xmm0, %xmm1
	movups %xmm1, (%rdi)
	ret
	.size pcmpeqd, .-pcmpeqd

	.balign 16
	.globl fold_pand
	.type fold_pand, @function
fold_pand:
	addq $-40, %rsp
	movups %xmm0, (%rsp)
	movups %xmm1, 16(%rsp)
	movaps (%rsp), %xmm0
	pand 16(%rsp), %xmm0
	addq $40, %rsp
	ret
	.size fold_pand, .-fold_pand

	.balign 16
	.globl fold_por
	.type fold_por, @function
fold_por:
	addq $-40, %rsp
	movups %xmm0, (%rsp)
	movups %xmm1, 16(%rsp)
	movaps (%rsp), %xmm0
	por 16(%rsp), %xmm0
	addq $40, %rsp
	ret
	.size fold_por, .-fold_por

	.balign 16
	.globl fold_pxor
	.type fold_pxor, @function
fold_pxor:
	addq $-40, %rsp
	movups %xmm0, (%rsp)
	movups %xmm1, 16(%rsp)
	movaps (%rsp), %xmm0
	pxor 16(%rsp), %xmm0
	addq $40, %rsp
	ret
	.size fold_pxor, .-fold_pxor

	.balign 16
	.globl fold_paddw
	.type fold_paddw, @function
fold_paddw:
	addq $-40, %rsp
	movups %xmm0, (%rsp)
	movups %xmm1, 16(%rsp)
	movaps (%rsp), %xmm0
	paddw 16(%rsp), %xmm0
	addq $40, %rsp
	ret
	.size fold_paddw, .-fold_paddw

	.balign 16
	.globl fold_paddd
	.type fold_paddd, @function
fold_paddd:
	addq $-40, %rsp
	movups %xmm0, (%rsp)
	movups %xmm1, 16(%rsp)
	movaps (%rsp), %xmm0
	paddd 16(%rsp), %xmm0
	addq $40, %rsp
	ret
	.size fold_paddd, .-fold_paddd

	.balign 16
	.globl fold_paddq
	.type fold_paddq, @function
fold_paddq:
	addq $-40, %rsp
	movups %xmm0, (%rsp)
	movups %xmm1, 16(%rsp)
	movaps (%rsp), %xmm0
	paddq 16(%rsp), %xmm0
	addq $40, %rsp
	ret
	.size fold_paddq, .-fold_paddq
	.section .note.GNU-stack,"",@progbits
