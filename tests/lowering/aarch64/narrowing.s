	.arch armv8-a
	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl average
	.type average, @function
average:
	urhadd v0.16b, v0.16b, v1.16b
	ret
	.size average, .-average

	.balign 4
	.globl clamp
	.type clamp, @function
clamp:
	sqxtn v0.4h, v0.4s
	sqxtn v2.4h, v2.4s
	sqxtn2 v0.8h, v1.4s
	sqxtn2 v2.8h, v3.4s
	sqxtun v0.8b, v0.8h
	sqxtun2 v0.16b, v2.8h
	ret
	.size clamp, .-clamp

	.balign 4
	.globl upper_product
	.type upper_product, @function
upper_product:
	smull v2.4s, v0.4h, v1.4h
	smull2 v0.4s, v0.8h, v1.8h
	uzp2 v0.8h, v2.8h, v0.8h
	ret
	.size upper_product, .-upper_product

	.balign 4
	.globl round
	.type round, @function
round:
	fcvtn v0.2s, v0.2d
	fcvtn2 v0.4s, v1.2d
	ret
	.size round, .-round
	.section .note.GNU-stack,"",@progbits
