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
	.globl multiply_add_long
	.type multiply_add_long, %function
multiply_add_long:
	.fnstart
	vldr d0, [r0]
	vldr d1, [r1]
	vmov.i32 q8, #256
	vmlal.s16 q8, d0, d1
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size multiply_add_long, .-multiply_add_long

	.balign 4
	.globl multiply_high
	.type multiply_high, %function
multiply_high:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vmull.u16 q10, d16, d18
	vmull.u16 q8, d17, d19
	vshrn.i32 d18, q10, #16
	vshrn.i32 d19, q8, #16
	vst1.8 {d18, d19}, [r0]
	bx lr
	.fnend
	.size multiply_high, .-multiply_high

	.balign 4
	.globl pack_unsigned
	.type pack_unsigned, %function
pack_unsigned:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	add r1, r0, #16
	vld1.8 {d18, d19}, [r1]
	vqmovun.s32 d20, q8
	vqmovun.s32 d21, q9
	vst1.8 {d20, d21}, [r0]
	bx lr
	.fnend
	.size pack_unsigned, .-pack_unsigned

	.balign 4
	.globl multiply_add_pairs
	.type multiply_add_pairs, %function
multiply_add_pairs:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vmull.s16 q10, d16, d18
	vmull.s16 q8, d17, d19
	vuzp.32 q10, q8
	vadd.i32 q8, q10, q8
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size multiply_add_pairs, .-multiply_add_pairs

	.balign 4
	.globl rotate
	.type rotate, %function
rotate:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vshl.i32 q9, q8, #7
	vsri.32 q9, q8, #25
	vst1.8 {d18, d19}, [r0]
	bx lr
	.fnend
	.size rotate, .-rotate

	.balign 4
	.globl select
	.type select, %function
select:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vceq.i16 q9, q8, q9
	vmov.i16 q10, #768
	vbsl q9, q10, q8
	vst1.8 {d18, d19}, [r0]
	bx lr
	.fnend
	.size select, .-select

	.balign 4
	.globl compare_longs
	.type compare_longs, %function
compare_longs:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vqsub.s64 q8, q8, q9
	vshr.s64 q8, q8, #63
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size compare_longs, .-compare_longs

	.balign 4
	.globl divide_by_constant
	.type divide_by_constant, %function
divide_by_constant:
	.fnstart
	vldr d0, [r0]
	vmov.i8 d1, #205
	vmull.u8 q8, d0, d1
	vshrn.i16 d0, q8, #8
	vshr.u8 d0, d0, #3
	vstr d0, [r0]
	bx lr
	.fnend
	.size divide_by_constant, .-divide_by_constant

	.balign 4
	.globl sum
	.type sum, %function
sum:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vadd.i16 d0, d16, d17
	vpadd.i16 d0, d0, d0
	vpadd.i16 d0, d0, d0
	vst1.16 {d0[0]}, [r0]
	bx lr
	.fnend
	.size sum, .-sum

	.balign 4
	.globl any_lane
	.type any_lane, %function
any_lane:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vceq.i8 q8, q8, q9
	vorr d0, d16, d17
	vmov r1, r2, d0
	mov r3, #0
	orrs r1, r1, r2
	movne r3, #1
	str r3, [r0]
	bx lr
	.fnend
	.size any_lane, .-any_lane

	.balign 4
	.globl four_bytes
	.type four_bytes, %function
four_bytes:
	.fnstart
	vld1.32 {d0[]}, [r0]
	vld1.32 {d1[]}, [r1]
	vqadd.u8 d0, d0, d1
	vst1.32 {d0[0]}, [r0]
	bx lr
	.fnend
	.size four_bytes, .-four_bytes

	.balign 4
	.globl three_words
	.type three_words, %function
three_words:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	add r1, r0, #8
	.pushsection .rodata
	.balign 16
	1: .quad 8589934593, 4294967299
	.popsection
	movw r2, #:lower16:(1b - (2f + 8))
	movt r2, #:upper16:(1b - (2f + 8))
	2: add r2, pc, r2
	vld1.64 {d18, d19}, [r2]
	veor q8, q8, q9
	vstr d16, [r0]
	vst1.32 {d17[0]}, [r1]
	bx lr
	.fnend
	.size three_words, .-three_words

	.balign 4
	.globl lane_load
	.type lane_load, %function
lane_load:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.16 {d17[2]}, [r1]
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size lane_load, .-lane_load

	.balign 4
	.globl exact_floats
	.type exact_floats, %function
exact_floats:
	.fnstart
	vld1.64 {d0, d1}, [r0]
	vld1.64 {d2, d3}, [r1]
	vmul.f32 s0, s0, s4
	vmul.f32 s1, s1, s5
	vmul.f32 s2, s2, s6
	vmul.f32 s3, s3, s7
	vstr d0, [r0]
	vstr d1, [r0, #8]
	bx lr
	.fnend
	.size exact_floats, .-exact_floats

	.balign 4
	.globl fast_floats
	.type fast_floats, %function
fast_floats:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vmla.f32 q8, q8, q9
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size fast_floats, .-fast_floats

	.balign 4
	.globl arguments
	.type arguments, %function
arguments:
	.fnstart
	vaddw.u16 q0, q0, d2
	bx lr
	.fnend
	.size arguments, .-arguments
	.section .note.GNU-stack,"",%progbits
