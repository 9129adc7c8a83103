	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text
	.option arch, +zba
	.option arch, +zbb

	.section ".text","ax",@progbits
	.balign 4
	.globl index
	.type index, @function
index:
	.cfi_startproc
	sh3add.uw t0, a1, a0
	ld a0, 0(t0)
	ret
	.cfi_endproc
	.size index, .-index

	.balign 4
	.globl bits
	.type bits, @function
bits:
	.cfi_startproc
	roriw t0, a0, 25
	cpopw t1, a1
	andn t0, t0, t1
	minu a0, a1, t0
	ret
	.cfi_endproc
	.size bits, .-bits

	.balign 4
	.globl fetch_and_add
	.type fetch_and_add, @function
fetch_and_add:
	.cfi_startproc
	li t0, 1
	amoadd.w a0, t0, (a0)
	ret
	.cfi_endproc
	.size fetch_and_add, .-fetch_and_add
	.section .note.GNU-stack,"",@progbits
