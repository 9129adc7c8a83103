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
	.globl add
	.type add, %function
add:
	.fnstart
	adds r0, r0, r2
	adc r1, r1, r3
	bx lr
	.fnend
	.size add, .-add

	.balign 4
	.globl widening_multiply
	.type widening_multiply, %function
widening_multiply:
	.fnstart
	umull r0, r1, r0, r1
	bx lr
	.fnend
	.size widening_multiply, .-widening_multiply

	.balign 4
	.globl shift_by_constant
	.type shift_by_constant, %function
shift_by_constant:
	.fnstart
	lsl r2, r0, #5
	lsl r1, r1, #5
	orr r1, r1, r0, lsr #27
	mov r0, r2
	bx lr
	.fnend
	.size shift_by_constant, .-shift_by_constant

	.balign 4
	.globl shift
	.type shift, %function
shift:
	.fnstart
	rsb r3, r2, #32
	lsr r0, r0, r2
	sub ip, r2, #32
	orr r0, r0, r1, lsl r3
	orr r0, r0, r1, lsr ip
	lsr r1, r1, r2
	bx lr
	.fnend
	.size shift, .-shift

	.balign 4
	.globl less
	.type less, %function
less:
	.fnstart
	mov ip, #0
	cmp r0, r2
	sbcs r1, r1, r3
	movlt ip, #1
	mov r0, ip
	bx lr
	.fnend
	.size less, .-less
	.section .note.GNU-stack,"",%progbits
