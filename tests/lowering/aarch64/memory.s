	.arch armv8-a
	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl kept
	.type kept, @function
kept:
	.cfi_startproc
	sub sp, sp, #32
	.cfi_def_cfa 31, 32
	stp x19, x20, [sp, #0]
	.cfi_offset 19, -32
	.cfi_offset 20, -24
	stp x21, x30, [sp, #16]
	.cfi_offset 21, -16
	.cfi_offset 30, -8
	ldp x20, x21, [x0, #0]
	mov x19, x0
	bl g
	stp x21, x20, [x19, #0]
	mov x0, x20
	ldp x19, x20, [sp, #0]
	.cfi_restore 19
	.cfi_restore 20
	ldp x21, x30, [sp, #16]
	.cfi_restore 21
	.cfi_restore 30
	add sp, sp, #32
	.cfi_def_cfa 31, 0
	ret
	.cfi_endproc
	.size kept, .-kept

	.balign 4
	.globl handed_over
	.type handed_over, @function
handed_over:
	ldar w2, [x0]
	stlr w2, [x1]
	1: ldaxr w0, [x1]
	add w3, w0, w2
	stlxr w4, w3, [x1]
	cbnz w4, 1b
	ret
	.size handed_over, .-handed_over

	.balign 4
	.globl own
	.type own, @function
own:
	mrs x0, tpidr_el0
	movz x1, #:tprel_g1:counter
	movk x1, #:tprel_g0_nc:counter
	ldr w0, [x1, x0]
	ret
	.size own, .-own

	.balign 4
	.globl volatile_stays_apart
	.type volatile_stays_apart, @function
volatile_stays_apart:
	ldr x1, [x0, #0]
	ldr x2, [x0, #8]
	str x2, [x0, #0]
	str x1, [x0, #8]
	ret
	.size volatile_stays_apart, .-volatile_stays_apart

	.balign 4
	.globl signal_fence
	.type signal_fence, @function
signal_fence:
	mov w1, #1
	mov w2, #2
	str w1, [x0, #0]
	str w2, [x0, #0]
	ret
	.size signal_fence, .-signal_fence

	.balign 4
	.globl cycles
	.type cycles, @function
cycles:
	mrs x0, cntvct_el0
	ret
	.size cycles, .-cycles

	.section ".tbss","awT",@nobits
	.balign 4
	.globl counter
	.type counter, @object
counter:
	.zero 4
	.size counter, 4
	.section .note.GNU-stack,"",@progbits
