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
	.globl variadic_call
	.type variadic_call, %function
variadic_call:
	.fnstart
	push {r2, r3, ip, lr}
	vmov r2, r3, d0
	str r1, [sp]
	bl print
	pop {r2, r3, ip, pc}
	.save {r2, r3, ip, lr}
	.fnend
	.size variadic_call, .-variadic_call

	.balign 4
	.globl variadic
	.type variadic, %function
variadic:
	.fnstart
	sub sp, sp, #16
	push {r2, r3, ip, lr}
	add r0, sp, #20
	add ip, sp, #20
	stm r0, {r1, r2, r3}
	mov r0, sp
	str ip, [sp]
	bl take
	pop {r2, r3, ip, lr}
	add sp, sp, #16
	bx lr
	.pad #16
	.save {r2, r3, ip, lr}
	.fnend
	.size variadic, .-variadic

	.balign 4
	.globl stack_argument
	.type stack_argument, %function
stack_argument:
	.fnstart
	ldr r0, [sp]
	bx lr
	.fnend
	.size stack_argument, .-stack_argument

	.balign 4
	.globl large_frame
	.type large_frame, %function
large_frame:
	.fnstart
	push {lr}
	sub ip, sp, #380
	sub sp, ip, #69632
	mov r0, sp
	bl take
	add ip, sp, #380
	add sp, ip, #69632
	pop {pc}
	.save {lr}
	.pad #70012
	.fnend
	.size large_frame, .-large_frame

	.balign 4
	.globl dynamic_frame
	.type dynamic_frame, %function
dynamic_frame:
	.fnstart
	push {r11, lr}
	mov r11, sp
	mov r1, sp
	sub r0, r1, r0
	bic r0, r0, #7
	mov sp, r0
	bl take
	mov sp, r11
	pop {r11, pc}
	.save {r11, lr}
	.setfp r11, sp, #0
	.fnend
	.size dynamic_frame, .-dynamic_frame
	.section .note.GNU-stack,"",%progbits
