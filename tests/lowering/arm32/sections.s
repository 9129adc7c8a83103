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
	.weakref .L9, "a \"quoted\" name"
	.globl "a \"quoted\" name"

	.section ".text","ax",%progbits
	.balign 4
	.type local, %function
local:
	.fnstart
	movw r0, #:lower16:(zeros - (1f + 8))
	movt r0, #:upper16:(zeros - (1f + 8))
	1: add r0, pc, r0
	bx lr
	.fnend
	.size local, .-local

	.balign 4
	.globl replaceable
	.type replaceable, %function
replaceable:
	.fnstart
	ldr r0, 1f
	ldr r0, [pc, r0]
	b 2f
	1: .word pointers(GOT_PREL)
	2:
	bx lr
	.fnend
	.size replaceable, .-replaceable

	.balign 4
	.globl thread_local
	.type thread_local, %function
thread_local:
	.fnstart
	mrc p15, 0, r0, c13, c0, 3
	ldr r1, 1f
	ldr r1, [pc, r1]
	b 2f
	1: .word per_thread(GOTTPOFF)
	2:
	add r0, r1, r0
	bx lr
	.fnend
	.size thread_local, .-thread_local

	.section ".rodata.str1.1","aMS",%progbits,1
.Lstring:
	.asciz "a\"b\n\377"

	.section ".data.rel.ro","aw",%progbits
	.balign 4
	.globl pointers
	.type pointers, %object
pointers:
	.4byte .Lstring
	.4byte zeros-4
	.size pointers, 8

	.section ".bss","aw",%nobits
	.balign 16
	.type zeros, %object
zeros:
	.zero 400
	.size zeros, 400

	.comm common, 8, 8

	.section ".tdata","awT",%progbits
	.balign 2
	.globl per_thread
	.type per_thread, %object
per_thread:
	.2byte 3
	.size per_thread, 2

	.section ".data.inline","awG",%progbits,group,comdat
	.balign 4
	.weak inline
	.protected inline
	.type inline, %object
inline:
	.4byte 1
	.size inline, 4

	.section ".data.kept","awR",%progbits
	.globl kept
	.hidden kept
	.type kept, %object
kept:
	.byte 1
	.size kept, 1

	.section "odd \"name\"","aw",%progbits
	.globl fixed
	.type fixed, %object
fixed:
	.byte 1
	.size fixed, 1

	.globl changing
	.type changing, %object
changing:
	.byte 2
	.size changing, 1

	.globl "a \"quoted\" name"
	.type "a \"quoted\" name", %object
	.set "a \"quoted\" name", kept
	.size "a \"quoted\" name", 1
	.section ".init_array.00101","awG",%init_array,group,comdat
	.balign 4
	.4byte local
	.weak optional
	.section .note.GNU-stack,"",%progbits
