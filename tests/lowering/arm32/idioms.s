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
	.globl at_least_zero
	.type at_least_zero, %function
at_least_zero:
	.fnstart
	usat r0, #31, r0
	bx lr
	.fnend
	.size at_least_zero, .-at_least_zero

	.balign 4
	.globl unless_negative
	.type unless_negative, %function
unless_negative:
	.fnstart
	bic r0, r1, r0, asr #31
	bx lr
	.fnend
	.size unless_negative, .-unless_negative

	.balign 4
	.globl twice
	.type twice, %function
twice:
	.fnstart
	vadd.f32 s0, s0, s0
	bx lr
	.fnend
	.size twice, .-twice

	.balign 4
	.globl is_even
	.type is_even, %function
is_even:
	.fnstart
	vmov.i16 q8, #1
	vbic q0, q8, q0
	bx lr
	.fnend
	.size is_even, .-is_even

	.balign 4
	.globl signs
	.type signs, %function
signs:
	.fnstart
	vshr.s64 q0, q0, #63
	bx lr
	.fnend
	.size signs, .-signs

	.balign 4
	.globl four_words
	.type four_words, %function
four_words:
	.fnstart
	movw r0, #1
	movt r0, #2
	vdup.32 q8, r0
	vmul.i16 q0, q0, q8
	bx lr
	.fnend
	.size four_words, .-four_words
	.section .note.GNU-stack,"",%progbits
