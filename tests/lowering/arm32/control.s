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
	.fnstart
	cmp r0, r1
	movcc r0, r2
	bx lr
	.fnend
	.size select, .-select

	.balign 4
	.globl sum
	.type sum, %function
sum:
	.fnstart
	mov r2, #0
.L2_1:
	ldr r3, [r0], #4
	subs r1, r1, #1
	add r2, r2, r3
	bne .L2_1
	mov r0, r2
	bx lr
	.fnend
	.size sum, .-sum

	.balign 4
	.globl compare_across_call
	.type compare_across_call, %function
compare_across_call:
	.fnstart
	push {r4, r5, ip, lr}
	cmp r0, r1
	mov r4, r0
	mov r0, r1
	movlt r0, #1
	mov r5, r1
	bl effect
	cmp r4, r5
	movwge r4, #7
	mov r0, r4
	pop {r4, r5, ip, pc}
	.save {r4, r5, ip, lr}
	.fnend
	.size compare_across_call, .-compare_across_call

	.balign 4
	.globl table
	.type table, %function
table:
	.fnstart
	sub r0, r0, #1
	cmp r0, #6
	bcs .L4_6
	movw r2, #:lower16:.L4_table5
	movt r2, #:upper16:.L4_table5
	ldr pc, [r2, r0, lsl #2]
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
	.fnend
	.size table, .-table
	.section .note.GNU-stack,"",%progbits
