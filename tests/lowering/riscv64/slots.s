	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl in_turn
	.type in_turn, @function
in_turn:
	.cfi_startproc
	addi sp, sp, -272
	.cfi_def_cfa 2, 272
	sd ra, 256(sp)
	.cfi_offset 1, -16
	mv a0, sp
	call use
	mv a0, sp
	call use
	ld ra, 256(sp)
	.cfi_restore 1
	addi sp, sp, 272
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size in_turn, .-in_turn

	.balign 4
	.globl staggered
	.type staggered, @function
staggered:
	.cfi_startproc
	addi sp, sp, -528
	.cfi_def_cfa 2, 528
	sd ra, 512(sp)
	.cfi_offset 1, -16
	mv a0, sp
	call use
	addi a0, sp, 256
	call use
	mv a0, sp
	call use
	ld ra, 512(sp)
	.cfi_restore 1
	addi sp, sp, 528
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size staggered, .-staggered

	.balign 4
	.globl round_a_loop
	.type round_a_loop, @function
round_a_loop:
	.cfi_startproc
	addi sp, sp, -528
	.cfi_def_cfa 2, 528
	sd ra, 512(sp)
	.cfi_offset 1, -16
	sd s0, 520(sp)
	.cfi_offset 8, -8
	andi s0, a0, 1
.L4_1:
	mv a0, sp
	call use
	addi a0, sp, 256
	call use
	bne s0, zero, .L4_1
	ld ra, 512(sp)
	.cfi_restore 1
	ld s0, 520(sp)
	.cfi_restore 8
	addi sp, sp, 528
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size round_a_loop, .-round_a_loop

	.balign 4
	.globl one_path
	.type one_path, @function
one_path:
	.cfi_startproc
	addi sp, sp, -528
	.cfi_def_cfa 2, 528
	sd ra, 512(sp)
	.cfi_offset 1, -16
	sd s0, 520(sp)
	.cfi_offset 8, -8
	mv s0, a0
	mv a0, sp
	call use
	andi t0, s0, 1
	bne t0, zero, .L5_3
.L5_3:
	addi a0, sp, 256
	call use
	ld ra, 512(sp)
	.cfi_restore 1
	ld s0, 520(sp)
	.cfi_restore 8
	addi sp, sp, 528
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size one_path, .-one_path

	.balign 4
	.globl unmarked
	.type unmarked, @function
unmarked:
	.cfi_startproc
	addi sp, sp, -528
	.cfi_def_cfa 2, 528
	sd ra, 512(sp)
	.cfi_offset 1, -16
	mv a0, sp
	call use
	addi a0, sp, 256
	call use
	ld ra, 512(sp)
	.cfi_restore 1
	addi sp, sp, 528
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size unmarked, .-unmarked

	.balign 4
	.globl jumps_back
	.type jumps_back, @function
jumps_back:
	.cfi_startproc
	addi sp, sp, -528
	.cfi_def_cfa 2, 528
	sd ra, 512(sp)
	.cfi_offset 1, -16
	mv a0, sp
	call use
	li a0, 0
	call setjmp
	addi a0, sp, 256
	call use
	ld ra, 512(sp)
	.cfi_restore 1
	addi sp, sp, 528
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size jumps_back, .-jumps_back

	.balign 4
	.globl not_optimised
	.type not_optimised, @function
not_optimised:
	.cfi_startproc
	addi sp, sp, -528
	.cfi_def_cfa 2, 528
	sd ra, 512(sp)
	.cfi_offset 1, -16
	mv a0, sp
	call use
	addi a0, sp, 256
	call use
	ld ra, 512(sp)
	.cfi_restore 1
	addi sp, sp, 528
	.cfi_def_cfa 2, 0
	ret
	.cfi_endproc
	.size not_optimised, .-not_optimised
	.section .note.GNU-stack,"",@progbits
