	.arch armv8-a
	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl butterflies
	.type butterflies, @function
butterflies:
	ld2 {v0.4s, v1.4s}, [x0]
	add v2.4s, v0.4s, v1.4s
	mul v3.4s, v0.4s, v1.4s
	st2 {v2.4s, v3.4s}, [x0]
	ret
	.size butterflies, .-butterflies

	.balign 4
	.globl red_and_alpha
	.type red_and_alpha, @function
red_and_alpha:
	ld4 {v0.16b, v1.16b, v2.16b, v3.16b}, [x0]
	and v0.16b, v0.16b, v3.16b
	ret
	.size red_and_alpha, .-red_and_alpha
	.section .note.GNU-stack,"",@progbits
