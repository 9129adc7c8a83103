	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl tail_call
	.type tail_call, @function
tail_call:
	.cfi_startproc
	bge a0, a1, .L1_2
	tail report
.L1_2:
	ret
	.cfi_endproc
	.size tail_call, .-tail_call

	.balign 4
	.globl choose
	.type choose, @function
choose:
	.cfi_startproc
	slli t0, a2, 47
	blt t0, zero, 1f
	addi a1, a0, 0
	1:
	mv a0, a1
	ret
	.cfi_endproc
	.size choose, .-choose

	.balign 4
	.globl conditions
	.type conditions, @function
conditions:
	.cfi_startproc
	sltiu t0, a0, 10
	flt.d t1, fa0, fa1
	and a0, t0, t1
	ret
	.cfi_endproc
	.size conditions, .-conditions

	.balign 4
	.globl unaligned
	.type unaligned, @function
unaligned:
	.cfi_startproc
	lbu t0, 1(a0)
	lbu t1, 0(a0)
	slli t0, t0, 8
	or a0, t1, t0
	ret
	.cfi_endproc
	.size unaligned, .-unaligned

	.balign 4
	.globl signal_fence
	.type signal_fence, @function
signal_fence:
	li t0, 1
	li t1, 2
	sw t0, 0(a0)
	sw t1, 0(a0)
	ret
	.size signal_fence, .-signal_fence

	.balign 4
	.globl cycles
	.type cycles, @function
cycles:
	rdcycle a0
	ret
	.size cycles, .-cycles

	.balign 4
	.globl time
	.type time, @function
time:
	rdtime a0
	ret
	.size time, .-time
	.section .note.GNU-stack,"",@progbits
