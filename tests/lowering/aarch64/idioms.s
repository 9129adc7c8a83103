	.arch armv8-a
	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl indexed
	.type indexed, @function
indexed:
	.cfi_startproc
	ldrsh x0, [x0, w1, sxtw #1]
	ret
	.cfi_endproc
	.size indexed, .-indexed

	.balign 4
	.globl field
	.type field, @function
field:
	.cfi_startproc
	ubfx w0, w0, #5, #10
	sub w0, w0, w1, lsl #3
	ret
	.cfi_endproc
	.size field, .-field

	.balign 4
	.globl both
	.type both, @function
both:
	.cfi_startproc
	cmp x0, x1
	ccmp x2, #20, #2, lt
	csinc x0, x0, x1, lo
	ret
	.cfi_endproc
	.size both, .-both

	.balign 4
	.globl bit
	.type bit, @function
bit:
	.cfi_startproc
	tbz w0, #12, .L4_2
	b g
.L4_2:
	ret
	.cfi_endproc
	.size bit, .-bit

	.balign 4
	.globl widening
	.type widening, @function
widening:
	.cfi_startproc
	umlal v0.4s, v1.4h, v2.4h
	ret
	.cfi_endproc
	.size widening, .-widening
	.section .note.GNU-stack,"",@progbits
