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
	.globl with_byte
	.type with_byte, %function
with_byte:
	.fnstart
	uxtab r0, r0, r1
	bx lr
	.fnend
	.size with_byte, .-with_byte

	.balign 4
	.globl with_halfword
	.type with_halfword, %function
with_halfword:
	.fnstart
	uxtah r0, r0, r1
	bx lr
	.fnend
	.size with_halfword, .-with_halfword
	.section .note.GNU-stack,"",%progbits
