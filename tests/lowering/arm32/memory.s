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
	.globl offset
	.type offset, %function
offset:
	.fnstart
	ldr r0, [r0, #12]
	bx lr
	.fnend
	.size offset, .-offset

	.balign 4
	.globl scaled_index
	.type scaled_index, %function
scaled_index:
	.fnstart
	str r2, [r0, r1, lsl #2]
	bx lr
	.fnend
	.size scaled_index, .-scaled_index

	.balign 4
	.globl signed_byte
	.type signed_byte, %function
signed_byte:
	.fnstart
	ldrsb r0, [r0]
	bx lr
	.fnend
	.size signed_byte, .-signed_byte

	.balign 4
	.globl load_before_store
	.type load_before_store, %function
load_before_store:
	.fnstart
	ldrsh r0, [r0]
	mov r2, #0
	strh r2, [r1]
	bx lr
	.fnend
	.size load_before_store, .-load_before_store

	.balign 4
	.globl unaligned
	.type unaligned, %function
unaligned:
	.fnstart
	ldr r1, [r0]
	ldr r0, [r0, #4]
	vmov d0, r1, r0
	bx lr
	.fnend
	.size unaligned, .-unaligned

	.balign 4
	.globl acquire
	.type acquire, %function
acquire:
	.fnstart
	ldr r0, [r0]
	dmb ish
	bx lr
	.fnend
	.size acquire, .-acquire

	.balign 4
	.globl signal_fence
	.type signal_fence, %function
signal_fence:
	.fnstart
	mov r1, #1
	mov r2, #2
	str r1, [r0]
	str r2, [r0]
	bx lr
	.cantunwind
	.fnend
	.size signal_fence, .-signal_fence

	.balign 4
	.globl cycles
	.type cycles, %function
cycles:
	.fnstart
	mrc p15, #0, r0, c9, c13, #0
	mov r1, #0
	bx lr
	.cantunwind
	.fnend
	.size cycles, .-cycles
	.section .note.GNU-stack,"",%progbits
