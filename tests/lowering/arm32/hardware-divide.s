	.syntax unified
	.arch armv7-a
	.fpu vfpv3-d16-fp16
	.arm
	.eabi_attribute Tag_ABI_PCS_wchar_t, 4
	.eabi_attribute Tag_ABI_FP_denormal, 1
	.eabi_attribute Tag_ABI_FP_number_model, 3
	.eabi_attribute Tag_ABI_align_needed, 1
	.eabi_attribute Tag_ABI_align_preserved, 1
	.eabi_attribute Tag_ABI_enum_size, 2
	.eabi_attribute Tag_ABI_VFP_args, 1
	.eabi_attribute Tag_CPU_unaligned_access, 1
	.arch_extension idiv

	.section ".text","ax",%progbits
	.balign 4
	.globl quotient
	.type quotient, %function
quotient:
	.fnstart
	sdiv r0, r0, r1
	bx lr
	.fnend
	.size quotient, .-quotient

	.balign 4
	.globl both
	.type both, %function
both:
	.fnstart
	udiv r2, r0, r1
	udiv r3, r0, r1
	mls r0, r1, r3, r0
	add r0, r2, r0
	bx lr
	.fnend
	.size both, .-both
	.section .note.GNU-stack,"",%progbits
