	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.set .Lprotections, 0
	.set .Lprotections, .Lprotections | 1
	.set .Lprotections, .Lprotections | 2
	.section .note.gnu.property, "a", @note; .balign 8
	.long 4, 16, 5; .asciz "GNU"; .long 0xc0000002, 4, .Lprotections, 0
	.text
	.pushsection .data.rel.ro.L2_personality,"aw?"
	.balign 8
.L2_personality:
	.8byte __gxx_personality_v0
	.popsection

	.section ".text","ax",@progbits
	.balign 16
	.globl choose
	.type choose, @function
choose:
	.cfi_startproc
.L3_site0:
	.cfi_personality 155, .L2_personality
	.cfi_lsda 27, .L3_handlers
	endbr64
	movl %edi, %eax
	cmpq $6, %rax
	jge .L3_10
	addq $-8, %rsp
	.cfi_def_cfa 7, 16
	jmp *.L3_table7+0(,%rax,8)
.L3_3:
	endbr64
	movq %rsi, %rdi
	call setjmp
	endbr64
	addq $8, %rsp
.L3_10:
	.cfi_def_cfa 7, 8
	ret
.L3_4:
	endbr64
	.cfi_def_cfa 7, 16
	movl $7, %edi
.L3_site1:
	call work
.L3_site2:
.L3_6:
	endbr64
	addq $8, %rsp
	.cfi_def_cfa 7, 8
	ret
.L3_7:
	endbr64
	.cfi_def_cfa 7, 16
	movl $9, %edi
	call work
.L3_8:
	endbr64
	movl $5, %edi
	call work
	addq $8, %rsp
	.cfi_def_cfa 7, 8
	ret
	.pushsection .rodata,"a?"
	.balign 8
.L3_table7:
	.8byte .L3_8
	.8byte .L3_3
	.8byte .L3_4
	.8byte .L3_7
	.8byte .L3_8
	.8byte .L3_4
	.popsection
.L3_site3:
	.cfi_endproc
	.pushsection .gcc_except_table.L3_handlers,"a?"
	.balign 4
.L3_handlers:
	.byte 255
	.byte 155
	.byte 178
	.byte 128
	.byte 128
	.byte 0
	.byte 3
	.uleb128 39
	.4byte .L3_site0 - .L3_site0, .L3_site1 - .L3_site0, 0
	.uleb128 0
	.4byte .L3_site1 - .L3_site0, .L3_site2 - .L3_site1, .L3_6 - .L3_site0
	.uleb128 1
	.4byte .L3_site2 - .L3_site0, .L3_site3 - .L3_site2, 0
	.uleb128 0
	.sleb128 1
	.sleb128 0
	.balign 4
	.4byte 0
	.popsection
	.size choose, .-choose
	.section .note.GNU-stack,"",@progbits
