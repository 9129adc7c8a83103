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
	.globl splat_of_second
	.type splat_of_second, %function
splat_of_second:
	.fnstart
	vld1.8 {d16, d17}, [r1]
	vdup.32 q8, d16[1]
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size splat_of_second, .-splat_of_second

	.balign 4
	.globl window_of_swapped
	.type window_of_swapped, %function
window_of_swapped:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vext.8 q8, q9, q8, #12
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size window_of_swapped, .-window_of_swapped

	.balign 4
	.globl reverse
	.type reverse, %function
reverse:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vext.8 q8, q8, q8, #8
	vrev64.16 q8, q8
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size reverse, .-reverse

	.balign 4
	.globl zip_with_poison
	.type zip_with_poison, %function
zip_with_poison:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vzip.16 q8, q9
	vst1.8 {d18, d19}, [r0]
	bx lr
	.fnend
	.size zip_with_poison, .-zip_with_poison

	.balign 4
	.globl wider_lanes
	.type wider_lanes, %function
wider_lanes:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vrev32.16 q8, q8
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size wider_lanes, .-wider_lanes

	.balign 4
	.globl halves
	.type halves, %function
halves:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vmov d18, d17
	vst1.8 {d18, d19}, [r0]
	bx lr
	.fnend
	.size halves, .-halves

	.balign 4
	.globl one_lane
	.type one_lane, %function
one_lane:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vsri.64 d17, d19, #32
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size one_lane, .-one_lane

	.balign 4
	.globl both_results_of_one
	.type both_results_of_one, %function
both_results_of_one:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vzip.32 q8, q9
	vext.8 q8, q8, q9, #8
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size both_results_of_one, .-both_results_of_one

	.balign 4
	.globl blend
	.type blend, %function
blend:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vmov.i64 q10, #-281474976645121
	vbsl q10, q8, q9
	vst1.8 {d20, d21}, [r0]
	bx lr
	.fnend
	.size blend, .-blend

	.balign 4
	.globl shorter
	.type shorter, %function
shorter:
	.fnstart
	vld2.16 {d16, d17}, [r0]
	vstr d16, [r0]
	bx lr
	.fnend
	.size shorter, .-shorter

	.balign 4
	.globl longer
	.type longer, %function
longer:
	.fnstart
	vldr d0, [r0]
	vldr d1, [r1]
	vzip.16 d0, d1
	vmov d16, d0
	vmov d17, d1
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size longer, .-longer

	.balign 4
	.globl with_zeros
	.type with_zeros, %function
with_zeros:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vmov.i8 d0, #0
	vdup.16 d17, d0[0]
	vzip.16 d16, d17
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size with_zeros, .-with_zeros

	.balign 4
	.globl table
	.type table, %function
table:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	.pushsection .rodata
	.balign 16
	1: .quad 5916545117199881, 290229292905275149
	.popsection
	movw r1, #:lower16:(1b - (2f + 8))
	movt r1, #:upper16:(1b - (2f + 8))
	2: add r1, pc, r1
	vld1.64 {d20, d21}, [r1]
	vtbl.8 d22, {d16-d19}, d20
	vtbl.8 d23, {d16-d19}, d21
	vst1.8 {d22, d23}, [r0]
	bx lr
	.fnend
	.size table, .-table

	.balign 4
	.globl shared_transpose
	.type shared_transpose, %function
shared_transpose:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vtrn.32 q8, q9
	vst1.8 {d16, d17}, [r0]
	vst1.8 {d18, d19}, [r1]
	bx lr
	.fnend
	.size shared_transpose, .-shared_transpose

	.balign 4
	.globl chain
	.type chain, %function
chain:
	.fnstart
	vld1.8 {d16, d17}, [r0]
	vld1.8 {d18, d19}, [r1]
	vext.8 q8, q8, q9, #4
	vst1.8 {d16, d17}, [r0]
	bx lr
	.fnend
	.size chain, .-chain

	.balign 4
	.globl separate_channels
	.type separate_channels, %function
separate_channels:
	.fnstart
	vld3.32 {d18, d20, d22}, [r0]!
	vld3.32 {d19, d21, d23}, [r0]
	vmov q8, q11
	vst2.32 {d16-d19}, [r1]
	bx lr
	.fnend
	.size separate_channels, .-separate_channels

	.balign 4
	.globl rotate
	.type rotate, %function
rotate:
	.fnstart
	vldr d0, [r0]
	vext.8 d0, d0, d0, #2
	vstr d0, [r0]
	bx lr
	.fnend
	.size rotate, .-rotate
	.section .note.GNU-stack,"",%progbits
