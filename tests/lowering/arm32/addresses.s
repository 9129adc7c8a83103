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
	.globl neighbours
	.type neighbours, %function
neighbours:
	.fnstart
	add r0, r0, r1, lsl #3
	vstr d0, [r0]
	vstr d0, [r0, #16]
	vstr d0, [r0, #32]
	bx lr
	.fnend
	.size neighbours, .-neighbours

	.balign 4
	.globl words
	.type words, %function
words:
	.fnstart
	add r3, r0, r1, lsl #2
	str r2, [r0, r1, lsl #2]
	str r2, [r3, #4]
	str r2, [r3, #8]
	bx lr
	.fnend
	.size words, .-words

	.balign 4
	.globl kept_sum
	.type kept_sum, %function
kept_sum:
	.fnstart
	add r3, r1, #1
	str r2, [r0, r1, lsl #2]
	str r2, [r0, r3, lsl #2]
	mov r0, r3
	bx lr
	.fnend
	.size kept_sum, .-kept_sum

	.balign 4
	.globl run
	.type run, %function
run:
	.fnstart
	add r0, r0, #64
	vld1.8 {d16, d17}, [r0]!
	vld1.8 {d18, d19}, [r0]!
	vld1.8 {d20, d21}, [r0]!
	vld1.8 {d22, d23}, [r0]
	vst1.8 {d16, d17}, [r1]!
	vst1.8 {d18, d19}, [r1]!
	vst1.8 {d20, d21}, [r1]!
	vst1.8 {d22, d23}, [r1]
	bx lr
	.fnend
	.size run, .-run

	.balign 4
	.globl run_in_loop
	.type run_in_loop, %function
run_in_loop:
	.fnstart
	add r1, r0, r1, lsl #2
.L4_1:
	vst1.8 {d0, d1}, [r0]!
	vst1.8 {d0, d1}, [r0]!
	cmp r0, r1
	bne .L4_1
	bx lr
	.fnend
	.size run_in_loop, .-run_in_loop

	.balign 4
	.globl even_and_odd
	.type even_and_odd, %function
even_and_odd:
	.fnstart
	vld2.16 {d16, d17}, [r0]
	vadd.i16 d0, d16, d17
	vst1.8 {d0}, [r1]
	vld2.16 {d16, d17}, [r0]
	vmov d0, d17
	bx lr
	.fnend
	.size even_and_odd, .-even_and_odd

	.balign 4
	.globl float_pairs
	.type float_pairs, %function
float_pairs:
	.fnstart
	vld2.32 {d16-d19}, [r0]
	vmov d0, d16
	vmov d1, d17
	vmov d2, d18
	vmov d3, d19
	vmul.f32 s0, s0, s4
	vmul.f32 s1, s1, s5
	vmul.f32 s2, s2, s6
	vmul.f32 s3, s3, s7
	vstr d0, [r1]
	vstr d1, [r1, #8]
	bx lr
	.fnend
	.size float_pairs, .-float_pairs
	.section .note.GNU-stack,"",%progbits
