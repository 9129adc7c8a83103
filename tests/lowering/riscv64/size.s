	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl quotient
	.type quotient, @function
quotient:
	sext.w t0, a0
	li t1, 7
	div t0, t0, t1
	sext.w a0, t0
	ret
	.size quotient, .-quotient

	.balign 4
	.globl fast_quotient
	.type fast_quotient, @function
fast_quotient:
	sext.w t0, a0
	.pushsection .rodata.cst8; .balign 8; 1: .quad 5270498306774157605; .popsection
	ld t1, 1b
	mulh t1, t0, t1
	srai t1, t1, 1
	srli t0, t0, 63
	addw a0, t1, t0
	ret
	.size fast_quotient, .-fast_quotient

	.balign 4
	.globl copy
	.type copy, @function
copy:
	li a2, 64
	tail memcpy
	.size copy, .-copy

	.balign 4
	.globl exits
	.type exits, @function
exits:
	addi sp, sp, -16
	sd ra, 0(sp)
	sd s0, 8(sp)
	mv s0, a0
	call next
	sext.w t0, a0
	sext.w t1, s0
	bgeu t0, t1, .L4_2
	call next
	addw a0, s0, a0
.L4_3:
	ld ra, 0(sp)
	ld s0, 8(sp)
	addi sp, sp, 16
	ret
.L4_2:
	li a0, 7
	call next
	xor a0, s0, a0
	j .L4_3
	.size exits, .-exits
	.section .note.GNU-stack,"",@progbits
