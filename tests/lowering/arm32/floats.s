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
	.globl back_fill
	.type back_fill, %function
back_fill:
	.fnstart
	vadd.f32 s0, s0, s1
	vcvt.f64.f32 d0, s0
	vmul.f64 d0, d1, d0
	bx lr
	.fnend
	.size back_fill, .-back_fill

	.balign 4
	.globl constant
	.type constant, %function
constant:
	.fnstart
	fconsts s1, #120
	vdiv.f32 s0, s1, s0
	bx lr
	.fnend
	.size constant, .-constant

	.balign 4
	.globl smaller
	.type smaller, %function
smaller:
	.fnstart
	vcmp.f64 d0, d1
	vmrs APSR_nzcv, fpscr
	vmovmi.f64 d1, d0
	vmov.f64 d0, d1
	bx lr
	.fnend
	.size smaller, .-smaller

	.balign 4
	.globl to_integer
	.type to_integer, %function
to_integer:
	.fnstart
	vcvt.s32.f64 s0, d0
	vmov r0, s0
	bx lr
	.fnend
	.size to_integer, .-to_integer
	.section .note.GNU-stack,"",%progbits
