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
	.globl reverse
	.type reverse, %function
reverse:
	.fnstart
	sub r3, r1, #4
	sub r1, r1, r2, lsl #2
	sub r1, r1, #4
.L0_1:
	ldr r2, [r3], #-4
	cmp r3, r1
	str r2, [r0], #4
	bne .L0_1
	bx lr
	.cantunwind
	.fnend
	.size reverse, .-reverse
	.section .note.GNU-stack,"",%progbits
