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
	.globl place_bits
	.type place_bits, %function
place_bits:
	.fnstart
	and r1, r2, #7
	lsl r2, r0, r1
	rsb r1, r1, #32
	lsr r1, r0, r1
	mov r0, r2
	bx lr
	.fnend
	.size place_bits, .-place_bits

	.balign 4
	.globl drop_bits
	.type drop_bits, %function
drop_bits:
	.fnstart
	and r2, r2, #31
	rsb r3, r2, #32
	lsr r0, r0, r2
	orr r0, r0, r1, lsl r3
	lsr r1, r1, r2
	bx lr
	.fnend
	.size drop_bits, .-drop_bits

	.balign 4
	.globl has_tag
	.type has_tag, %function
has_tag:
	.fnstart
	mov r0, #0
	cmp r1, #2
	moveq r0, #1
	bx lr
	.fnend
	.size has_tag, .-has_tag
	.section .note.GNU-stack,"",%progbits
