	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl constants
	.type constants, @function
constants:
	.cfi_startproc
	lui t0, 524288
	li t1, -1
	li t2, -2048
	addiw t0, t0, -1
	srli a1, t1, 32
	slli t1, t1, 63
	.pushsection .rodata.cst8; .balign 8; 1: .quad 81985529216486895; .popsection
	ld a2, 1b
	sd zero, 0(a0)
	sd t2, 0(a0)
	sd t0, 0(a0)
	sd a1, 0(a0)
	sd t1, 0(a0)
	sd a2, 0(a0)
	ret
	.cfi_endproc
	.size constants, .-constants

	.balign 4
	.globl tenth
	.type tenth, @function
tenth:
	.cfi_startproc
	.pushsection .rodata.cst8; .balign 8; 1: .8byte 4591870180066957722; .popsection
	fld ft0, 1b, t0
	fmul.d fa0, fa0, ft0
	ret
	.cfi_endproc
	.size tenth, .-tenth

	.balign 4
	.globl offsets
	.type offsets, @function
offsets:
	.cfi_startproc
	ld t0, 2040(a0)
	lui t1, 24
	add t1, a0, t1
	ld t1, 1696(t1)
	add a0, t0, t1
	ret
	.cfi_endproc
	.size offsets, .-offsets

	.balign 4
	.globl increment
	.type increment, @function
increment:
	.cfi_startproc
	lui t0, %hi(counter + 0)
	lw t1, %lo(counter + 0)(t0)
	addiw t1, t1, 1
	sw t1, %lo(counter + 0)(t0)
	ret
	.cfi_endproc
	.size increment, .-increment

	.section ".bss","aw",@nobits
	.balign 4
	.globl counter
	.type counter, @object
counter:
	.zero 8
	.size counter, 8
	.section .note.GNU-stack,"",@progbits
