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
	bic r2, r0, #65280
	bic ip, r2, #-16777216
	lsr r0, r0, #8
	bic r0, r0, #65280
	bic r0, r0, #-16777216
	orr ip, r0, ip, lsl #8
	ror r0, ip, #16
	bx lr
	.size reversed, .-reversed

	.balign 4
	.globl third
	.type third, %function
third:
	movw r2, #21846
	movt r2, #21845
	smull r1, ip, r0, r2
	add r0, ip, r0, lsr #31
	bx lr
	.size third, .-third
	.section .note.GNU-stack,"",%progbits
