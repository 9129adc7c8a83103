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
	.globl at_most_one_bit
	.type at_most_one_bit, %function
at_most_one_bit:
	.fnstart
	sub r1, r0, #1
	and r0, r0, r1
	clz r0, r0
	lsr r0, r0, #5
	bx lr
	.fnend
	.size at_most_one_bit, .-at_most_one_bit

	.balign 4
	.globl divisible
	.type divisible, %function
divisible:
	.fnstart
	movw r1, #28087
	movt r1, #46811
	mul r1, r0, r1
	movw r2, #18724
	movt r2, #9362
	mov r0, #0
	cmp r1, r2
	movls r0, #1
	bx lr
	.fnend
	.size divisible, .-divisible

	.balign 4
	.globl little_endian
	.type little_endian, %function
little_endian:
	.fnstart
	ldr r0, [r0]
	bx lr
	.fnend
	.size little_endian, .-little_endian
	.section .note.GNU-stack,"",%progbits
