	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 16
	.globl choose
	.type choose, @function
choose:
	movups 8(%rsp), %xmm8
	movups 24(%rsp), %xmm9
	pcmpgtd %xmm4, %xmm0
	pcmpgtd %xmm5, %xmm1
	pcmpgtd %xmm6, %xmm2
	pcmpgtd %xmm7, %xmm3
	packssdw %xmm1, %xmm0
	packssdw %xmm3, %xmm2
	packsswb %xmm2, %xmm0
	pand %xmm0, %xmm8
	pandn %xmm9, %xmm0
	por %xmm0, %xmm8
	movaps %xmm8, %xmm0
	ret
	.size choose, .-choose

	.balign 16
	.globl quotients
	.type quotients, @function
quotients:
	psrlw $9, %xmm0
	psrlw $9, %xmm1
	packsswb %xmm1, %xmm0
	ret
	.size quotients, .-quotients

	.balign 16
	.globl too_wide
	.type too_wide, @function
too_wide:
	psrlw $7, %xmm0
	psrlw $7, %xmm1
	.ifndef .Lvector16711935_16711935_16711935_16711935; .pushsection .rodata.cst16; .balign 16
	.Lvector16711935_16711935_16711935_16711935: .quad 71777214294589695, 71777214294589695; .popsection; .endif
	movaps .Lvector16711935_16711935_16711935_16711935(%rip), %xmm2
	pand %xmm2, %xmm0
	pand %xmm2, %xmm1
	packuswb %xmm1, %xmm0
	ret
	.size too_wide, .-too_wide

	.balign 16
	.globl pass
	.type pass, @function
pass:
	addq $-40, %rsp
	movaps 48(%rsp), %xmm8
	movups %xmm8, (%rsp)
	movups %xmm8, 16(%rsp)
	call choose
	addq $40, %rsp
	ret
	.size pass, .-pass

	.balign 16
	.globl average
	.type average, @function
average:
	pavgb %xmm1, %xmm0
	ret
	.size average, .-average

	.balign 16
	.globl clamp
	.type clamp, @function
clamp:
	packssdw %xmm1, %xmm0
	packssdw %xmm3, %xmm2
	packuswb %xmm2, %xmm0
	ret
	.size clamp, .-clamp

	.balign 16
	.globl upper_product
	.type upper_product, @function
upper_product:
	pmulhw %xmm1, %xmm0
	ret
	.size upper_product, .-upper_product

	.balign 16
	.globl from_bytes
	.type from_bytes, @function
from_bytes:
	xorps %xmm1, %xmm1
	punpcklbw %xmm1, %xmm0
	xorps %xmm1, %xmm1
	punpcklwd %xmm1, %xmm0
	cvtdq2ps %xmm0, %xmm0
	ret
	.size from_bytes, .-from_bytes

	.balign 16
	.globl swap_channels
	.type swap_channels, @function
swap_channels:
	xorps %xmm1, %xmm1
	pshufd $228, %xmm0, %xmm2
	movaps %xmm2, %xmm0
	punpcklbw %xmm1, %xmm0
	pshuflw $198, %xmm0, %xmm0
	pshufhw $198, %xmm0, %xmm0
	punpckhbw %xmm1, %xmm2
	pshuflw $198, %xmm2, %xmm1
	pshufhw $198, %xmm1, %xmm1
	packuswb %xmm1, %xmm0
	ret
	.size swap_channels, .-swap_channels

	.balign 16
	.globl few_halves
	.type few_halves, @function
few_halves:
	psrld $17, %xmm0
	packssdw %xmm0, %xmm0
	ret
	.size few_halves, .-few_halves

	.balign 16
	.globl upper_bytes
	.type upper_bytes, @function
upper_bytes:
	psrlw $8, %xmm0
	psrlw $8, %xmm1
	packuswb %xmm1, %xmm0
	ret
	.size upper_bytes, .-upper_bytes

	.balign 16
	.globl short_factors
	.type short_factors, @function
short_factors:
	psrad $16, %xmm0
	psrad $16, %xmm1
	.ifndef .Lvector65535_65535_65535_65535; .pushsection .rodata.cst16; .balign 16
	.Lvector65535_65535_65535_65535: .quad 281470681808895, 281470681808895; .popsection; .endif
	movaps .Lvector65535_65535_65535_65535(%rip), %xmm2
	pand %xmm2, %xmm0
	pmaddwd %xmm1, %xmm0
	ret
	.size short_factors, .-short_factors

	.balign 16
	.globl truths
	.type truths, @function
truths:
	pcmpeqd %xmm1, %xmm0
	pshufd $80, %xmm0, %xmm1
	pshufd $250, %xmm0, %xmm2
	pshufd $8, %xmm1, %xmm0
	cvtdq2pd %xmm0, %xmm0
	pshufd $8, %xmm2, %xmm1
	cvtdq2pd %xmm1, %xmm1
	ret
	.size truths, .-truths

	.balign 16
	.globl signed_halves
	.type signed_halves, @function
signed_halves:
	xorps %xmm1, %xmm1
	pcmpgtb %xmm0, %xmm1
	movaps %xmm0, %xmm2
	punpcklbw %xmm1, %xmm2
	punpckhbw %xmm1, %xmm0
	psraw $1, %xmm2
	psraw $1, %xmm0
	packsswb %xmm0, %xmm2
	movaps %xmm2, %xmm0
	ret
	.size signed_halves, .-signed_halves
	.section .note.GNU-stack,"",@progbits
