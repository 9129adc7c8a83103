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
	.globl single
	.type single, %function
single:
	.fnstart
	vneg.f32 s0, s0
	bx lr
	.fnend
	.size single, .-single

	.balign 4
	.globl quad
	.type quad, %function
quad:
	.fnstart
	vneg.f32 q0, q0
	bx lr
	.fnend
	.size quad, .-quad

	.balign 4
	.globl pair
	.type pair, %function
pair:
	.fnstart
	vneg.f32 d0, d0
	bx lr
	.fnend
	.size pair, .-pair

	.balign 4
	.globl doubles
	.type doubles, %function
doubles:
	.fnstart
	vneg.f64 d0, d0
	vneg.f64 d1, d1
	bx lr
	.fnend
	.size doubles, .-doubles

	.balign 4
	.globl any_zero
	.type any_zero, %function
any_zero:
	.fnstart
	vneg.f64 d0, d0
	bx lr
	.fnend
	.size any_zero, .-any_zero

	.balign 4
	.globl positive_zero
	.type positive_zero, %function
positive_zero:
	.fnstart
	mov r0, #0
	vmov d1, r0, r0
	vsub.f64 d0, d1, d0
	bx lr
	.fnend
	.size positive_zero, .-positive_zero

	.balign 4
	.globl in_memory
	.type in_memory, %function
in_memory:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vneg.f32 q8, q8
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size in_memory, .-in_memory
	.section .note.GNU-stack,"",%progbits
