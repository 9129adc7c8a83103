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
	.globl reversed
	.type reversed, %function
reversed:
	.fnstart
	lsr r1, r0, #8
	bic r0, r0, #65280
	bic r1, r1, #65280
	bic r0, r0, #-16777216
	bic r1, r1, #-16777216
	orr r0, r1, r0, lsl #8
	ror r0, r0, #16
	bx lr
	.fnend
	.size reversed, .-reversed

	.balign 4
	.globl third
	.type third, %function
third:
	.fnstart
	lsr r1, r0, #31
	movw r2, #21846
	movt r2, #21845
	smmla r0, r0, r2, r1
	bx lr
	.fnend
	.size third, .-third
	.section .note.GNU-stack,"",%progbits
