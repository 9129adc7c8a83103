	.arch armv8-a
	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl quotient
	.type quotient, @function
quotient:
	mov w1, #7
	sdiv w0, w0, w1
	ret
	.size quotient, .-quotient

	.balign 4
	.globl fast_quotient
	.type fast_quotient, @function
fast_quotient:
	mov w1, #9363
	movk w1, #37449, lsl #16
	smull x1, w0, w1
	lsr x1, x1, #32
	add w1, w0, w1
	asr w1, w1, #2
	add w0, w1, w0, lsr #31
	ret
	.size fast_quotient, .-fast_quotient

	.balign 4
	.globl copy
	.type copy, @function
copy:
	mov x2, #64
	b memcpy
	.size copy, .-copy

	.balign 4
	.globl exits
	.type exits, @function
exits:
	sub sp, sp, #16
	stp x19, x30, [sp, #0]
	mov x19, x0
	bl next
	cmp w0, w19
	b.hs .L4_2
	bl next
	add w0, w19, w0
.L4_3:
	ldp x19, x30, [sp, #0]
	add sp, sp, #16
	ret
.L4_2:
	mov w0, #7
	bl next
	eor w0, w19, w0
	b .L4_3
	.size exits, .-exits

	.balign 4
	.globl quotients
	.type quotients, @function
quotients:
	mov w0, #32897
	dup v1.4h, w0
	dup v2.8h, w0
	umull v1.4s, v0.4h, v1.4h
	umull2 v0.4s, v0.8h, v2.8h
	uzp2 v0.8h, v1.8h, v0.8h
	ushr v0.8h, v0.8h, #7
	ret
	.size quotients, .-quotients
	.section .note.GNU-stack,"",@progbits
