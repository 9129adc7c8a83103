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
	.globl select
	.type select, %function
select:
	cmp r0, r1
	movcc r0, r2
	bx lr
	.size select, .-select

	.balign 4
	.globl sum
	.type sum, %function
sum:
	mov r2, r0
	mov r0, #0
.L2_1:
	ldr ip, [r2], #4
	add r0, r0, ip
	subs r1, r1, #1
	bxeq lr
	b .L2_1
	.size sum, .-sum

	.balign 4
	.globl compare_across_call
	.type compare_across_call, %function
compare_across_call:
	push {r5, r7, ip, lr}
	cmp r0, r1
	mov r5, r0
	mov r0, r1
	movlt r0, #1
	mov r7, r1
	bl effect
	mov r0, r5
	cmp r5, r7
	movwge r0, #7
	pop {r5, r7, ip, pc}
	.size compare_across_call, .-compare_across_call

	.balign 4
	.globl table
	.type table, %function
table:
	sub r3, r0, #1
	cmp r3, #6
	bcs .L4_6
	movw ip, #:lower16:.L4_table5
	movt ip, #:upper16:.L4_table5
	ldr pc, [ip, r3, lsl #2]
.L4_2:
	mov r0, #10
	bx lr
.L4_3:
	mov r0, r1
	bx lr
.L4_4:
	mov r0, #30
	bx lr
.L4_6:
	mov r0, #0
	bx lr
	.pushsection .rodata,"a?"
	.balign 4
.L4_table5:
	.4byte .L4_2
	.4byte .L4_3
	.4byte .L4_4
	.4byte .L4_2
	.4byte .L4_6
	.4byte .L4_3
	.popsection
	.size table, .-table
	.section .note.GNU-stack,"",%progbits
