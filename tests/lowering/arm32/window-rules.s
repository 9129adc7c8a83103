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
	.globl load_then_step_up
	.type load_then_step_up, %function
load_then_step_up:
	.fnstart
	push {r4, r5, r6, r7, ip, lr}
	mov r4, r1
	ldr r1, [r0], #8
	ldr r7, [sp, #24]
	mov r5, r2
	mov r6, r3
	bl use
	ldrb r1, [r4], #8
	mov r0, r4
	bl use
	ldrh r1, [r5], #8
	mov r0, r5
	bl use
	ldrsb r1, [r6], #8
	mov r0, r6
	bl use
	ldrsh r1, [r7], #8
	mov r0, r7
	pop {r4, r5, r6, r7, ip, lr}
	b use
	.save {r4, r5, r6, r7, ip, lr}
	.fnend
	.size load_then_step_up, .-load_then_step_up

	.balign 4
	.globl store_then_step_up
	.type store_then_step_up, %function
store_then_step_up:
	.fnstart
	push {r4, r5, ip, lr}
	mov r4, r1
	mov r1, #1
	str r1, [r0], #8
	mov r1, #0
	mov r5, r2
	bl use
	mov r0, #1
	strb r0, [r4], #8
	mov r1, #0
	mov r0, r4
	bl use
	mov r0, #1
	strh r0, [r5], #8
	mov r1, #0
	mov r0, r5
	pop {r4, r5, ip, lr}
	b use
	.save {r4, r5, ip, lr}
	.fnend
	.size store_then_step_up, .-store_then_step_up

	.balign 4
	.globl step_then_load_up
	.type step_then_load_up, %function
step_then_load_up:
	.fnstart
	push {r4, r5, r6, r7, ip, lr}
	mov r4, r1
	ldr r1, [r0, #8]!
	ldr r7, [sp, #24]
	mov r5, r2
	mov r6, r3
	bl use
	ldrb r1, [r4, #8]!
	mov r0, r4
	bl use
	ldrh r1, [r5, #8]!
	mov r0, r5
	bl use
	ldrsb r1, [r6, #8]!
	mov r0, r6
	bl use
	ldrsh r1, [r7, #8]!
	mov r0, r7
	pop {r4, r5, r6, r7, ip, lr}
	b use
	.save {r4, r5, r6, r7, ip, lr}
	.fnend
	.size step_then_load_up, .-step_then_load_up

	.balign 4
	.globl step_then_store_up
	.type step_then_store_up, %function
step_then_store_up:
	.fnstart
	push {r4, r5, ip, lr}
	mov r4, r1
	mov r1, #1
	str r1, [r0, #8]!
	mov r1, #0
	mov r5, r2
	bl use
	mov r0, #1
	strb r0, [r4, #8]!
	mov r1, #0
	mov r0, r4
	bl use
	mov r0, #1
	strh r0, [r5, #8]!
	mov r1, #0
	mov r0, r5
	pop {r4, r5, ip, lr}
	b use
	.save {r4, r5, ip, lr}
	.fnend
	.size step_then_store_up, .-step_then_store_up

	.balign 4
	.globl load_then_step_down
	.type load_then_step_down, %function
load_then_step_down:
	.fnstart
	push {r4, r5, r6, r7, ip, lr}
	mov r4, r1
	ldr r1, [r0], #-8
	ldr r7, [sp, #24]
	mov r5, r2
	mov r6, r3
	bl use
	ldrb r1, [r4], #-8
	mov r0, r4
	bl use
	ldrh r1, [r5], #-8
	mov r0, r5
	bl use
	ldrsb r1, [r6], #-8
	mov r0, r6
	bl use
	ldrsh r1, [r7], #-8
	mov r0, r7
	pop {r4, r5, r6, r7, ip, lr}
	b use
	.save {r4, r5, r6, r7, ip, lr}
	.fnend
	.size load_then_step_down, .-load_then_step_down

	.balign 4
	.globl store_then_step_down
	.type store_then_step_down, %function
store_then_step_down:
	.fnstart
	push {r4, r5, ip, lr}
	mov r4, r1
	mov r1, #1
	str r1, [r0], #-8
	mov r1, #0
	mov r5, r2
	bl use
	mov r0, #1
	strb r0, [r4], #-8
	mov r1, #0
	mov r0, r4
	bl use
	mov r0, #1
	strh r0, [r5], #-8
	mov r1, #0
	mov r0, r5
	pop {r4, r5, ip, lr}
	b use
	.save {r4, r5, ip, lr}
	.fnend
	.size store_then_step_down, .-store_then_step_down

	.balign 4
	.globl step_then_load_down
	.type step_then_load_down, %function
step_then_load_down:
	.fnstart
	push {r4, r5, r6, r7, ip, lr}
	mov r4, r1
	ldr r1, [r0, #-8]!
	ldr r7, [sp, #24]
	mov r5, r2
	mov r6, r3
	bl use
	ldrb r1, [r4, #-8]!
	mov r0, r4
	bl use
	ldrh r1, [r5, #-8]!
	mov r0, r5
	bl use
	ldrsb r1, [r6, #-8]!
	mov r0, r6
	bl use
	ldrsh r1, [r7, #-8]!
	mov r0, r7
	pop {r4, r5, r6, r7, ip, lr}
	b use
	.save {r4, r5, r6, r7, ip, lr}
	.fnend
	.size step_then_load_down, .-step_then_load_down

	.balign 4
	.globl step_then_store_down
	.type step_then_store_down, %function
step_then_store_down:
	.fnstart
	push {r4, r5, ip, lr}
	mov r4, r1
	mov r1, #1
	str r1, [r0, #-8]!
	mov r1, #0
	mov r5, r2
	bl use
	mov r0, #1
	strb r0, [r4, #-8]!
	mov r1, #0
	mov r0, r4
	bl use
	mov r0, #1
	strh r0, [r5, #-8]!
	mov r1, #0
	mov r0, r5
	pop {r4, r5, ip, lr}
	b use
	.save {r4, r5, ip, lr}
	.fnend
	.size step_then_store_down, .-step_then_store_down

	.balign 4
	.globl add_and_test
	.type add_and_test, %function
add_and_test:
	.fnstart
	adds r0, r0, r1
	movmi r0, r2
	bx lr
	.fnend
	.size add_and_test, .-add_and_test

	.balign 4
	.globl sub_and_test
	.type sub_and_test, %function
sub_and_test:
	.fnstart
	subs r0, r0, r1
	moveq r0, r2
	bx lr
	.fnend
	.size sub_and_test, .-sub_and_test

	.balign 4
	.globl and_and_test
	.type and_and_test, %function
and_and_test:
	.fnstart
	ands r0, r0, r1
	moveq r0, r2
	bx lr
	.fnend
	.size and_and_test, .-and_and_test

	.balign 4
	.globl xor_and_test
	.type xor_and_test, %function
xor_and_test:
	.fnstart
	eors r0, r0, r1
	movmi r0, r2
	bx lr
	.fnend
	.size xor_and_test, .-xor_and_test

	.balign 4
	.globl vector_load_then_step
	.type vector_load_then_step, %function
vector_load_then_step:
	.fnstart
	vld1.8 {d0}, [r0]!
	vld1.8 {d2, d3}, [r1]!
	b use_vectors
	.fnend
	.size vector_load_then_step, .-vector_load_then_step

	.balign 4
	.globl vector_store_then_step
	.type vector_store_then_step, %function
vector_store_then_step:
	.fnstart
	vst1.8 {d0}, [r0]!
	vst1.8 {d2, d3}, [r1]!
	b use_vectors
	.fnend
	.size vector_store_then_step, .-vector_store_then_step
	.section .note.GNU-stack,"",%progbits
