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
	.globl bits_of_two
	.type bits_of_two, %function
bits_of_two:
	.fnstart
	vcgt.s32 q8, q1, q0
	vshl.i32 q9, q0, #31
	vclt.s32 q9, q9, #0
	vand q8, q8, q9
	.pushsection .rodata
	.balign 16
	1: .quad 8589934593, 34359738372
	.popsection
	movw r0, #:lower16:(1b - (2f + 8))
	movt r0, #:upper16:(1b - (2f + 8))
	2: add r0, pc, r0
	vld1.64 {d18, d19}, [r0]
	vand q8, q8, q9
	vadd.i32 d0, d16, d17
	vpadd.i32 d0, d0, d0
	vmov.32 r0, d0[0]
	bx lr
	.fnend
	.size bits_of_two, .-bits_of_two

	.balign 4
	.globl any
	.type any, %function
any:
	.fnstart
	vcgt.s32 q8, q1, q0
	vceq.s32 q9, q0, #0
	vorr q8, q8, q9
	vorr d0, d16, d17
	vmov r1, r2, d0
	mov r0, #0
	orrs r1, r1, r2
	movne r0, #1
	bx lr
	.fnend
	.size any, .-any

	.balign 4
	.globl all
	.type all, %function
all:
	.fnstart
	vcgt.u8 q8, q1, q0
	vceq.s8 q9, q0, #0
	vorr q8, q8, q9
	vand d0, d16, d17
	vmov r1, r2, d0
	mov r0, #0
	cmp r2, #-1
	cmpeq r1, #-1
	moveq r0, #1
	bx lr
	.fnend
	.size all, .-all

	.balign 4
	.globl counted
	.type counted, %function
counted:
	.fnstart
	vceq.i16 d0, d0, d1
	vshr.u16 d0, d0, #15
	vmovl.u16 q8, d0
	vcvt.f32.s32 q0, q8
	bx lr
	.fnend
	.size counted, .-counted
	.section .note.GNU-stack,"",%progbits
