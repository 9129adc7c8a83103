	.syntax unified
	.arch armv7-a
	.fpu neon-fp16
	.arm
	.eabi_attribute Tag_ABI_PCS_wchar_t, 4
	.eabi_attribute Tag_ABI_FP_denormal, 1
	.eabi_attribute Tag_ABI_FP_number_model, 3
	.eabi_attribute Tag_ABI_align_needed, 1
	.eabi_attribute Tag_ABI_align_preserved, 1
	.eabi_attribute Tag_ABI_enum_size, 2
	.eabi_attribute Tag_ABI_VFP_args, 1
	.eabi_attribute Tag_CPU_unaligned_access, 1

	.section ".text","ax",%progbits
	.balign 4
	.globl sum_of_constants
	.type sum_of_constants, %function
sum_of_constants:
	.fnstart
	add r0, r0, #12
	add r0, r1, r0
	bx lr
	.fnend
	.size sum_of_constants, .-sum_of_constants

	.balign 4
	.globl product_of_constants
	.type product_of_constants, %function
product_of_constants:
	.fnstart
	movw r2, #11541
	movt r2, #1
	mul r0, r0, r2
	mul r0, r1, r0
	bx lr
	.fnend
	.size product_of_constants, .-product_of_constants

	.balign 4
	.globl masks
	.type masks, %function
masks:
	.fnstart
	and r0, r0, #60
	and r0, r1, r0
	bx lr
	.fnend
	.size masks, .-masks

	.balign 4
	.globl bits
	.type bits, %function
bits:
	.fnstart
	orr r0, r0, #9
	orr r0, r1, r0
	bx lr
	.fnend
	.size bits, .-bits

	.balign 4
	.globl cancelled
	.type cancelled, %function
cancelled:
	.fnstart
	eor r0, r1, r2
	bx lr
	.fnend
	.size cancelled, .-cancelled

	.balign 4
	.globl factor_of_sum
	.type factor_of_sum, %function
factor_of_sum:
	.fnstart
	add r1, r1, r2
	mul r0, r0, r1
	bx lr
	.fnend
	.size factor_of_sum, .-factor_of_sum

	.balign 4
	.globl factor_of_difference
	.type factor_of_difference, %function
factor_of_difference:
	.fnstart
	sub r1, r1, r2
	mul r0, r0, r1
	bx lr
	.fnend
	.size factor_of_difference, .-factor_of_difference

	.balign 4
	.globl and_over_or
	.type and_over_or, %function
and_over_or:
	.fnstart
	orr r0, r0, r1
	and r0, r2, r0
	bx lr
	.fnend
	.size and_over_or, .-and_over_or

	.balign 4
	.globl and_over_xor
	.type and_over_xor, %function
and_over_xor:
	.fnstart
	eor r0, r0, r1
	and r0, r2, r0
	bx lr
	.fnend
	.size and_over_xor, .-and_over_xor

	.balign 4
	.globl or_over_and
	.type or_over_and, %function
or_over_and:
	.fnstart
	and r0, r0, r1
	orr r0, r2, r0
	bx lr
	.fnend
	.size or_over_and, .-or_over_and

	.balign 4
	.globl neither
	.type neither, %function
neither:
	.fnstart
	orr r0, r0, r1
	bx lr
	.fnend
	.size neither, .-neither

	.balign 4
	.globl not_both
	.type not_both, %function
not_both:
	.fnstart
	and r0, r0, r1
	bx lr
	.fnend
	.size not_both, .-not_both

	.balign 4
	.globl taken_back
	.type taken_back, %function
taken_back:
	.fnstart
	sub r0, r2, r1
	bx lr
	.fnend
	.size taken_back, .-taken_back

	.balign 4
	.globl sum_taken_back
	.type sum_taken_back, %function
sum_taken_back:
	.fnstart
	rsb r0, r2, #0
	bx lr
	.fnend
	.size sum_taken_back, .-sum_taken_back

	.balign 4
	.globl difference_of_difference
	.type difference_of_difference, %function
difference_of_difference:
	.fnstart
	sub r0, r2, r1
	bx lr
	.fnend
	.size difference_of_difference, .-difference_of_difference

	.balign 4
	.globl complement
	.type complement, %function
complement:
	.fnstart
	mvn r0, #0
	bx lr
	.fnend
	.size complement, .-complement

	.balign 4
	.globl cleared_by_xor
	.type cleared_by_xor, %function
cleared_by_xor:
	.fnstart
	and r0, r0, r1
	bx lr
	.fnend
	.size cleared_by_xor, .-cleared_by_xor

	.balign 4
	.globl cleared_by_sub
	.type cleared_by_sub, %function
cleared_by_sub:
	.fnstart
	mov r0, #0
	bx lr
	.fnend
	.size cleared_by_sub, .-cleared_by_sub

	.balign 4
	.globl kept_different
	.type kept_different, %function
kept_different:
	.fnstart
	mov r0, r1
	bx lr
	.fnend
	.size kept_different, .-kept_different
	.section .note.GNU-stack,"",%progbits
