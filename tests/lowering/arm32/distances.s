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
	.globl accumulate_signed_double
	.type accumulate_signed_double, %function
accumulate_signed_double:
	.fnstart
	vaba.s16 d0, d1, d2
	bx lr
	.fnend
	.size accumulate_signed_double, .-accumulate_signed_double

	.balign 4
	.globl accumulate_signed_quad
	.type accumulate_signed_quad, %function
accumulate_signed_quad:
	.fnstart
	vaba.s16 q0, q1, q2
	bx lr
	.fnend
	.size accumulate_signed_quad, .-accumulate_signed_quad

	.balign 4
	.globl long_signed
	.type long_signed, %function
long_signed:
	.fnstart
	vabdl.s8 q0, d0, d1
	bx lr
	.fnend
	.size long_signed, .-long_signed

	.balign 4
	.globl accumulate_long_signed
	.type accumulate_long_signed, %function
accumulate_long_signed:
	.fnstart
	vabal.s8 q0, d2, d3
	bx lr
	.fnend
	.size accumulate_long_signed, .-accumulate_long_signed

	.balign 4
	.globl halves_signed
	.type halves_signed, %function
halves_signed:
	.fnstart
	vabdl.s8 q8, d0, d2
	vabdl.s8 q1, d1, d3
	vmov q0, q8
	bx lr
	.fnend
	.size halves_signed, .-halves_signed

	.balign 4
	.globl accumulate_halves_signed
	.type accumulate_halves_signed, %function
accumulate_halves_signed:
	.fnstart
	vabal.s8 q0, d4, d6
	vabal.s8 q1, d5, d7
	bx lr
	.fnend
	.size accumulate_halves_signed, .-accumulate_halves_signed

	.balign 4
	.globl widened_signed
	.type widened_signed, %function
widened_signed:
	.fnstart
	vabdl.s16 q0, d0, d1
	bx lr
	.fnend
	.size widened_signed, .-widened_signed

	.balign 4
	.globl truncated_signed
	.type truncated_signed, %function
truncated_signed:
	.fnstart
	vabd.s8 d0, d0, d1
	bx lr
	.fnend
	.size truncated_signed, .-truncated_signed

	.balign 4
	.globl shortened_signed
	.type shortened_signed, %function
shortened_signed:
	.fnstart
	vabdl.s8 q0, d0, d1
	bx lr
	.fnend
	.size shortened_signed, .-shortened_signed

	.balign 4
	.globl by_sgt
	.type by_sgt, %function
by_sgt:
	.fnstart
	vabd.s8 d0, d0, d1
	bx lr
	.fnend
	.size by_sgt, .-by_sgt

	.balign 4
	.globl widened_by_sgt
	.type widened_by_sgt, %function
widened_by_sgt:
	.fnstart
	vabdl.s8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_sgt, .-widened_by_sgt

	.balign 4
	.globl widened_by_sge
	.type widened_by_sge, %function
widened_by_sge:
	.fnstart
	vabdl.s8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_sge, .-widened_by_sge

	.balign 4
	.globl widened_by_slt
	.type widened_by_slt, %function
widened_by_slt:
	.fnstart
	vabdl.s8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_slt, .-widened_by_slt

	.balign 4
	.globl by_sle
	.type by_sle, %function
by_sle:
	.fnstart
	vabd.s8 d0, d1, d0
	bx lr
	.fnend
	.size by_sle, .-by_sle

	.balign 4
	.globl widened_by_sle
	.type widened_by_sle, %function
widened_by_sle:
	.fnstart
	vabdl.s8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_sle, .-widened_by_sle

	.balign 4
	.globl accumulate_unsigned_double
	.type accumulate_unsigned_double, %function
accumulate_unsigned_double:
	.fnstart
	vaba.u16 d0, d1, d2
	bx lr
	.fnend
	.size accumulate_unsigned_double, .-accumulate_unsigned_double

	.balign 4
	.globl accumulate_unsigned_quad
	.type accumulate_unsigned_quad, %function
accumulate_unsigned_quad:
	.fnstart
	vaba.u16 q0, q1, q2
	bx lr
	.fnend
	.size accumulate_unsigned_quad, .-accumulate_unsigned_quad

	.balign 4
	.globl long_unsigned
	.type long_unsigned, %function
long_unsigned:
	.fnstart
	vabdl.u8 q0, d0, d1
	bx lr
	.fnend
	.size long_unsigned, .-long_unsigned

	.balign 4
	.globl accumulate_long_unsigned
	.type accumulate_long_unsigned, %function
accumulate_long_unsigned:
	.fnstart
	vabal.u8 q0, d2, d3
	bx lr
	.fnend
	.size accumulate_long_unsigned, .-accumulate_long_unsigned

	.balign 4
	.globl halves_unsigned
	.type halves_unsigned, %function
halves_unsigned:
	.fnstart
	vabdl.u8 q8, d0, d2
	vabdl.u8 q1, d1, d3
	vmov q0, q8
	bx lr
	.fnend
	.size halves_unsigned, .-halves_unsigned

	.balign 4
	.globl accumulate_halves_unsigned
	.type accumulate_halves_unsigned, %function
accumulate_halves_unsigned:
	.fnstart
	vabal.u8 q0, d4, d6
	vabal.u8 q1, d5, d7
	bx lr
	.fnend
	.size accumulate_halves_unsigned, .-accumulate_halves_unsigned

	.balign 4
	.globl widened_unsigned
	.type widened_unsigned, %function
widened_unsigned:
	.fnstart
	vabdl.u16 q0, d0, d1
	bx lr
	.fnend
	.size widened_unsigned, .-widened_unsigned

	.balign 4
	.globl truncated_unsigned
	.type truncated_unsigned, %function
truncated_unsigned:
	.fnstart
	vabd.u8 d0, d0, d1
	bx lr
	.fnend
	.size truncated_unsigned, .-truncated_unsigned

	.balign 4
	.globl shortened_unsigned
	.type shortened_unsigned, %function
shortened_unsigned:
	.fnstart
	vabdl.u8 q0, d0, d1
	bx lr
	.fnend
	.size shortened_unsigned, .-shortened_unsigned

	.balign 4
	.globl by_ugt
	.type by_ugt, %function
by_ugt:
	.fnstart
	vabd.u8 d0, d0, d1
	bx lr
	.fnend
	.size by_ugt, .-by_ugt

	.balign 4
	.globl widened_by_ugt
	.type widened_by_ugt, %function
widened_by_ugt:
	.fnstart
	vabdl.u8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_ugt, .-widened_by_ugt

	.balign 4
	.globl widened_by_uge
	.type widened_by_uge, %function
widened_by_uge:
	.fnstart
	vabdl.u8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_uge, .-widened_by_uge

	.balign 4
	.globl widened_by_ult
	.type widened_by_ult, %function
widened_by_ult:
	.fnstart
	vabdl.u8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_ult, .-widened_by_ult

	.balign 4
	.globl by_ule
	.type by_ule, %function
by_ule:
	.fnstart
	vabd.u8 d0, d1, d0
	bx lr
	.fnend
	.size by_ule, .-by_ule

	.balign 4
	.globl widened_by_ule
	.type widened_by_ule, %function
widened_by_ule:
	.fnstart
	vabdl.u8 q0, d0, d1
	bx lr
	.fnend
	.size widened_by_ule, .-widened_by_ule

	.balign 4
	.globl exact
	.type exact, %function
exact:
	.fnstart
	vabd.s16 d0, d0, d1
	bx lr
	.fnend
	.size exact, .-exact

	.balign 4
	.globl may_wrap
	.type may_wrap, %function
may_wrap:
	.fnstart
	vsub.i16 d0, d0, d1
	vabs.s16 d0, d0
	bx lr
	.fnend
	.size may_wrap, .-may_wrap

	.balign 4
	.globl saturated
	.type saturated, %function
saturated:
	.fnstart
	vabd.u8 d0, d0, d1
	bx lr
	.fnend
	.size saturated, .-saturated
	.section .note.GNU-stack,"",%progbits
