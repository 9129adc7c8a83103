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
	.globl shifted_operand
	.type shifted_operand, %function
shifted_operand:
	.fnstart
	add r0, r0, r1, lsl #3
	bx lr
	.fnend
	.size shifted_operand, .-shifted_operand

	.balign 4
	.globl reversed
	.type reversed, %function
reversed:
	.fnstart
	rsb r0, r0, #100
	bx lr
	.fnend
	.size reversed, .-reversed

	.balign 4
	.globl inverted_mask
	.type inverted_mask, %function
inverted_mask:
	.fnstart
	bic r0, r0, #255
	bx lr
	.fnend
	.size inverted_mask, .-inverted_mask

	.balign 4
	.globl large_constant
	.type large_constant, %function
large_constant:
	.fnstart
	movw r0, #22136
	movt r0, #4660
	bx lr
	.fnend
	.size large_constant, .-large_constant

	.balign 4
	.globl bit_field
	.type bit_field, %function
bit_field:
	.fnstart
	ubfx r0, r0, #5, #10
	bx lr
	.fnend
	.size bit_field, .-bit_field

	.balign 4
	.globl multiply_add
	.type multiply_add, %function
multiply_add:
	.fnstart
	mla r0, r0, r1, r2
	bx lr
	.fnend
	.size multiply_add, .-multiply_add

	.balign 4
	.globl divide_by_ten
	.type divide_by_ten, %function
divide_by_ten:
	.fnstart
	movw r1, #52429
	movt r1, #52428
	umull r0, r1, r0, r1
	lsr r0, r1, #3
	bx lr
	.fnend
	.size divide_by_ten, .-divide_by_ten

	.balign 4
	.globl remainder
	.type remainder, %function
remainder:
	.fnstart
	push {ip, lr}
	bl __aeabi_idivmod
	mov r0, r1
	pop {ip, pc}
	.save {ip, lr}
	.fnend
	.size remainder, .-remainder

	.balign 4
	.globl narrow
	.type narrow, %function
narrow:
	.fnstart
	add r0, r0, r1
	sxtb r0, r0
	bx lr
	.fnend
	.size narrow, .-narrow
	.section .note.GNU-stack,"",%progbits
