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
	.globl pair
	.type pair, %function
pair:
	.fnstart
	ldrd r2, r3, [r0, #0]
	adds r2, r2, #5
	adc r3, r3, #0
	strd r2, r3, [r1, #0]
	bx lr
	.fnend
	.size pair, .-pair

	.balign 4
	.globl singles
	.type singles, %function
singles:
	.fnstart
	vadd.f32 s0, s0, s1
	vadd.f32 s0, s2, s0
	vadd.f32 s0, s3, s0
	vadd.f32 s0, s4, s0
	vadd.f32 s0, s5, s0
	vadd.f32 s0, s6, s0
	vadd.f32 s0, s7, s0
	vadd.f32 s0, s8, s0
	vadd.f32 s0, s9, s0
	vadd.f32 s0, s10, s0
	vadd.f32 s0, s11, s0
	vadd.f32 s0, s12, s0
	vadd.f32 s0, s13, s0
	vadd.f32 s0, s14, s0
	vadd.f32 s0, s15, s0
	bx lr
	.fnend
	.size singles, .-singles

	.balign 4
	.globl quads
	.type quads, %function
quads:
	.fnstart
	vadd.i32 q0, q0, q1
	bx lr
	.fnend
	.size quads, .-quads

	.balign 4
	.globl clobbers
	.type clobbers, %function
clobbers:
	.fnstart
	push {ip, lr}
	nop
	pop {ip, pc}
	.save {ip, lr}
	.fnend
	.size clobbers, .-clobbers

	.balign 4
	.globl four_words
	.type four_words, %function
four_words:
	.fnstart
	push {r4}
	ldm r0, {r2, r3, r4, ip}
	stm r1, {r2, r3, r4, ip}
	pop {r4}
	bx lr
	.save {r4}
	.fnend
	.size four_words, .-four_words

	.balign 4
	.globl doubles
	.type doubles, %function
doubles:
	.fnstart
	vld1.64 {d0, d1}, [r0]
	vadd.f64 d0, d0, d0
	vadd.f64 d1, d1, d1
	vst1.64 {d0, d1}, [r1]
	bx lr
	.fnend
	.size doubles, .-doubles

	.balign 4
	.globl lane
	.type lane, %function
lane:
	.fnstart
	vcvt.f64.s32 d0, s3
	bx lr
	.fnend
	.size lane, .-lane

	.balign 4
	.globl volatile_pair
	.type volatile_pair, %function
volatile_pair:
	.fnstart
	ldr r1, [r0]
	ldr r0, [r0, #4]
	sub r0, r1, r0
	mov r1, #0
	bx lr
	.fnend
	.size volatile_pair, .-volatile_pair

	.balign 4
	.globl pairs_beside_base
	.type pairs_beside_base, %function
pairs_beside_base:
	.fnstart
	push {r4, r5}
	ldrd r2, r3, [r0, #-4]
	strd r2, r3, [r1, #40]
	ldrd r2, r3, [r0, #0]
	ldrd r4, r5, [r0, #16]
	adds r2, r2, r4
	adc r3, r3, r5
	strd r2, r3, [r1, #-4]
	pop {r4, r5}
	bx lr
	.save {r4, r5}
	.fnend
	.size pairs_beside_base, .-pairs_beside_base

	.balign 4
	.globl load_singles
	.type load_singles, %function
load_singles:
	.fnstart
	vldmia r0, {s0-s3}
	bx lr
	.fnend
	.size load_singles, .-load_singles

	.balign 4
	.globl store_singles
	.type store_singles, %function
store_singles:
	.fnstart
	vstmia r0, {s0-s3}
	bx lr
	.fnend
	.size store_singles, .-store_singles

	.balign 4
	.globl pinned_value
	.type pinned_value, %function
pinned_value:
	.fnstart
	sub sp, sp, #8
	str sp, [r0]
	str r1, [r0, #4]
	add sp, sp, #8
	bx lr
	.pad #8
	.fnend
	.size pinned_value, .-pinned_value

	.balign 4
	.globl reversed_table
	.type reversed_table, %function
reversed_table:
	.fnstart
	vld1.8 {d18, d19}, [r0]
	vld1.8 {d16, d17}, [r1]
	.pushsection .rodata
	.balign 16
	1: .quad 2094179423456465411, 7610901511345420
	.popsection
	movw r0, #:lower16:(1b - (2f + 8))
	movt r0, #:upper16:(1b - (2f + 8))
	2: add r0, pc, r0
	vld1.64 {d20, d21}, [r0]
	vtbl.8 d0, {d16-d19}, d20
	vtbl.8 d1, {d16-d19}, d21
	bx lr
	.fnend
	.size reversed_table, .-reversed_table
	.section .note.GNU-stack,"",%progbits
