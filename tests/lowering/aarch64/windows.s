	.arch armv8-a
	.section .rodata.cst4, "aM", @progbits, 4
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16, "aM", @progbits, 16
	.text

	.section ".text","ax",@progbits
	.balign 4
	.globl swap_w
	.type swap_w, @function
swap_w:
	ldp w1, w2, [x0, #0]
	stp w2, w1, [x0, #0]
	ret
	.size swap_w, .-swap_w

	.balign 4
	.globl swap_x
	.type swap_x, @function
swap_x:
	ldp x1, x2, [x0, #0]
	stp x2, x1, [x0, #0]
	ret
	.size swap_x, .-swap_x

	.balign 4
	.globl swap_s
	.type swap_s, @function
swap_s:
	ldp s0, s1, [x0, #0]
	stp s1, s0, [x0, #0]
	ret
	.size swap_s, .-swap_s

	.balign 4
	.globl swap_d
	.type swap_d, @function
swap_d:
	ldp d0, d1, [x0, #0]
	stp d1, d0, [x0, #0]
	ret
	.size swap_d, .-swap_d

	.balign 4
	.globl swap_q
	.type swap_q, @function
swap_q:
	ldp q0, q1, [x0, #0]
	stp q1, q0, [x0, #0]
	ret
	.size swap_q, .-swap_q

	.balign 4
	.globl load_then_step_up_ldrb_w
	.type load_then_step_up_ldrb_w, @function
load_then_step_up_ldrb_w:
	ldrb w2, [x0], #1
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_up_ldrb_w, .-load_then_step_up_ldrb_w

	.balign 4
	.globl load_then_step_up_ldrb_u
	.type load_then_step_up_ldrb_u, @function
load_then_step_up_ldrb_u:
	ldrb w2, [x0], #1
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_up_ldrb_u, .-load_then_step_up_ldrb_u

	.balign 4
	.globl load_then_step_up_ldrh_w
	.type load_then_step_up_ldrh_w, @function
load_then_step_up_ldrh_w:
	ldrh w2, [x0], #2
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_up_ldrh_w, .-load_then_step_up_ldrh_w

	.balign 4
	.globl load_then_step_up_ldr_w
	.type load_then_step_up_ldr_w, @function
load_then_step_up_ldr_w:
	ldr w2, [x0], #4
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_up_ldr_w, .-load_then_step_up_ldr_w

	.balign 4
	.globl load_then_step_up_ldr_x
	.type load_then_step_up_ldr_x, @function
load_then_step_up_ldr_x:
	ldr x2, [x0], #8
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_up_ldr_x, .-load_then_step_up_ldr_x

	.balign 4
	.globl load_then_step_up_ldr_s
	.type load_then_step_up_ldr_s, @function
load_then_step_up_ldr_s:
	ldr s0, [x0], #4
	str x0, [x1, #0]
	ret
	.size load_then_step_up_ldr_s, .-load_then_step_up_ldr_s

	.balign 4
	.globl load_then_step_up_ldr_d
	.type load_then_step_up_ldr_d, @function
load_then_step_up_ldr_d:
	ldr d0, [x0], #8
	str x0, [x1, #0]
	ret
	.size load_then_step_up_ldr_d, .-load_then_step_up_ldr_d

	.balign 4
	.globl load_then_step_up_ldr_q
	.type load_then_step_up_ldr_q, @function
load_then_step_up_ldr_q:
	ldr q0, [x0], #16
	str x0, [x1, #0]
	ret
	.size load_then_step_up_ldr_q, .-load_then_step_up_ldr_q

	.balign 4
	.globl store_then_step_up_strb
	.type store_then_step_up_strb, @function
store_then_step_up_strb:
	strb w1, [x0], #1
	ret
	.size store_then_step_up_strb, .-store_then_step_up_strb

	.balign 4
	.globl store_then_step_up_strh
	.type store_then_step_up_strh, @function
store_then_step_up_strh:
	strh w1, [x0], #2
	ret
	.size store_then_step_up_strh, .-store_then_step_up_strh

	.balign 4
	.globl store_then_step_up_str_w
	.type store_then_step_up_str_w, @function
store_then_step_up_str_w:
	str w1, [x0], #4
	ret
	.size store_then_step_up_str_w, .-store_then_step_up_str_w

	.balign 4
	.globl store_then_step_up_str_x
	.type store_then_step_up_str_x, @function
store_then_step_up_str_x:
	str x1, [x0], #8
	ret
	.size store_then_step_up_str_x, .-store_then_step_up_str_x

	.balign 4
	.globl store_then_step_up_str_s
	.type store_then_step_up_str_s, @function
store_then_step_up_str_s:
	str s0, [x0], #4
	ret
	.size store_then_step_up_str_s, .-store_then_step_up_str_s

	.balign 4
	.globl store_then_step_up_str_d
	.type store_then_step_up_str_d, @function
store_then_step_up_str_d:
	str d0, [x0], #8
	ret
	.size store_then_step_up_str_d, .-store_then_step_up_str_d

	.balign 4
	.globl store_then_step_up_str_q
	.type store_then_step_up_str_q, @function
store_then_step_up_str_q:
	str q0, [x0], #16
	ret
	.size store_then_step_up_str_q, .-store_then_step_up_str_q

	.balign 4
	.globl step_then_load_up_ldrb_w
	.type step_then_load_up_ldrb_w, @function
step_then_load_up_ldrb_w:
	ldrb w2, [x0, #1]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_up_ldrb_w, .-step_then_load_up_ldrb_w

	.balign 4
	.globl step_then_load_up_ldrb_u
	.type step_then_load_up_ldrb_u, @function
step_then_load_up_ldrb_u:
	ldrb w2, [x0, #1]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_up_ldrb_u, .-step_then_load_up_ldrb_u

	.balign 4
	.globl step_then_load_up_ldrh_w
	.type step_then_load_up_ldrh_w, @function
step_then_load_up_ldrh_w:
	ldrh w2, [x0, #2]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_up_ldrh_w, .-step_then_load_up_ldrh_w

	.balign 4
	.globl step_then_load_up_ldr_w
	.type step_then_load_up_ldr_w, @function
step_then_load_up_ldr_w:
	ldr w2, [x0, #4]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_up_ldr_w, .-step_then_load_up_ldr_w

	.balign 4
	.globl step_then_load_up_ldr_x
	.type step_then_load_up_ldr_x, @function
step_then_load_up_ldr_x:
	ldr x2, [x0, #8]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_up_ldr_x, .-step_then_load_up_ldr_x

	.balign 4
	.globl step_then_load_up_ldr_s
	.type step_then_load_up_ldr_s, @function
step_then_load_up_ldr_s:
	ldr s0, [x0, #4]!
	str x0, [x1, #0]
	ret
	.size step_then_load_up_ldr_s, .-step_then_load_up_ldr_s

	.balign 4
	.globl step_then_load_up_ldr_d
	.type step_then_load_up_ldr_d, @function
step_then_load_up_ldr_d:
	ldr d0, [x0, #8]!
	str x0, [x1, #0]
	ret
	.size step_then_load_up_ldr_d, .-step_then_load_up_ldr_d

	.balign 4
	.globl step_then_load_up_ldr_q
	.type step_then_load_up_ldr_q, @function
step_then_load_up_ldr_q:
	ldr q0, [x0, #16]!
	str x0, [x1, #0]
	ret
	.size step_then_load_up_ldr_q, .-step_then_load_up_ldr_q

	.balign 4
	.globl step_then_store_up_strb
	.type step_then_store_up_strb, @function
step_then_store_up_strb:
	strb w1, [x0, #1]!
	ret
	.size step_then_store_up_strb, .-step_then_store_up_strb

	.balign 4
	.globl step_then_store_up_strh
	.type step_then_store_up_strh, @function
step_then_store_up_strh:
	strh w1, [x0, #2]!
	ret
	.size step_then_store_up_strh, .-step_then_store_up_strh

	.balign 4
	.globl step_then_store_up_str_w
	.type step_then_store_up_str_w, @function
step_then_store_up_str_w:
	str w1, [x0, #4]!
	ret
	.size step_then_store_up_str_w, .-step_then_store_up_str_w

	.balign 4
	.globl step_then_store_up_str_x
	.type step_then_store_up_str_x, @function
step_then_store_up_str_x:
	str x1, [x0, #8]!
	ret
	.size step_then_store_up_str_x, .-step_then_store_up_str_x

	.balign 4
	.globl step_then_store_up_str_s
	.type step_then_store_up_str_s, @function
step_then_store_up_str_s:
	str s0, [x0, #4]!
	ret
	.size step_then_store_up_str_s, .-step_then_store_up_str_s

	.balign 4
	.globl step_then_store_up_str_d
	.type step_then_store_up_str_d, @function
step_then_store_up_str_d:
	str d0, [x0, #8]!
	ret
	.size step_then_store_up_str_d, .-step_then_store_up_str_d

	.balign 4
	.globl step_then_store_up_str_q
	.type step_then_store_up_str_q, @function
step_then_store_up_str_q:
	str q0, [x0, #16]!
	ret
	.size step_then_store_up_str_q, .-step_then_store_up_str_q

	.balign 4
	.globl load_then_step_down_ldrb_w
	.type load_then_step_down_ldrb_w, @function
load_then_step_down_ldrb_w:
	ldrb w2, [x0], #-1
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_down_ldrb_w, .-load_then_step_down_ldrb_w

	.balign 4
	.globl load_then_step_down_ldrb_u
	.type load_then_step_down_ldrb_u, @function
load_then_step_down_ldrb_u:
	ldrb w2, [x0], #-1
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_down_ldrb_u, .-load_then_step_down_ldrb_u

	.balign 4
	.globl load_then_step_down_ldrh_w
	.type load_then_step_down_ldrh_w, @function
load_then_step_down_ldrh_w:
	ldrh w2, [x0], #-2
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_down_ldrh_w, .-load_then_step_down_ldrh_w

	.balign 4
	.globl load_then_step_down_ldr_w
	.type load_then_step_down_ldr_w, @function
load_then_step_down_ldr_w:
	ldr w2, [x0], #-4
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_down_ldr_w, .-load_then_step_down_ldr_w

	.balign 4
	.globl load_then_step_down_ldr_x
	.type load_then_step_down_ldr_x, @function
load_then_step_down_ldr_x:
	ldr x2, [x0], #-8
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size load_then_step_down_ldr_x, .-load_then_step_down_ldr_x

	.balign 4
	.globl load_then_step_down_ldr_s
	.type load_then_step_down_ldr_s, @function
load_then_step_down_ldr_s:
	ldr s0, [x0], #-4
	str x0, [x1, #0]
	ret
	.size load_then_step_down_ldr_s, .-load_then_step_down_ldr_s

	.balign 4
	.globl load_then_step_down_ldr_d
	.type load_then_step_down_ldr_d, @function
load_then_step_down_ldr_d:
	ldr d0, [x0], #-8
	str x0, [x1, #0]
	ret
	.size load_then_step_down_ldr_d, .-load_then_step_down_ldr_d

	.balign 4
	.globl load_then_step_down_ldr_q
	.type load_then_step_down_ldr_q, @function
load_then_step_down_ldr_q:
	ldr q0, [x0], #-16
	str x0, [x1, #0]
	ret
	.size load_then_step_down_ldr_q, .-load_then_step_down_ldr_q

	.balign 4
	.globl store_then_step_down_strb
	.type store_then_step_down_strb, @function
store_then_step_down_strb:
	strb w1, [x0], #-1
	ret
	.size store_then_step_down_strb, .-store_then_step_down_strb

	.balign 4
	.globl store_then_step_down_strh
	.type store_then_step_down_strh, @function
store_then_step_down_strh:
	strh w1, [x0], #-2
	ret
	.size store_then_step_down_strh, .-store_then_step_down_strh

	.balign 4
	.globl store_then_step_down_str_w
	.type store_then_step_down_str_w, @function
store_then_step_down_str_w:
	str w1, [x0], #-4
	ret
	.size store_then_step_down_str_w, .-store_then_step_down_str_w

	.balign 4
	.globl store_then_step_down_str_x
	.type store_then_step_down_str_x, @function
store_then_step_down_str_x:
	str x1, [x0], #-8
	ret
	.size store_then_step_down_str_x, .-store_then_step_down_str_x

	.balign 4
	.globl store_then_step_down_str_s
	.type store_then_step_down_str_s, @function
store_then_step_down_str_s:
	str s0, [x0], #-4
	ret
	.size store_then_step_down_str_s, .-store_then_step_down_str_s

	.balign 4
	.globl store_then_step_down_str_d
	.type store_then_step_down_str_d, @function
store_then_step_down_str_d:
	str d0, [x0], #-8
	ret
	.size store_then_step_down_str_d, .-store_then_step_down_str_d

	.balign 4
	.globl store_then_step_down_str_q
	.type store_then_step_down_str_q, @function
store_then_step_down_str_q:
	str q0, [x0], #-16
	ret
	.size store_then_step_down_str_q, .-store_then_step_down_str_q

	.balign 4
	.globl step_then_load_down_ldrb_w
	.type step_then_load_down_ldrb_w, @function
step_then_load_down_ldrb_w:
	ldrb w2, [x0, #-1]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_down_ldrb_w, .-step_then_load_down_ldrb_w

	.balign 4
	.globl step_then_load_down_ldrb_u
	.type step_then_load_down_ldrb_u, @function
step_then_load_down_ldrb_u:
	ldrb w2, [x0, #-1]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_down_ldrb_u, .-step_then_load_down_ldrb_u

	.balign 4
	.globl step_then_load_down_ldrh_w
	.type step_then_load_down_ldrh_w, @function
step_then_load_down_ldrh_w:
	ldrh w2, [x0, #-2]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_down_ldrh_w, .-step_then_load_down_ldrh_w

	.balign 4
	.globl step_then_load_down_ldr_w
	.type step_then_load_down_ldr_w, @function
step_then_load_down_ldr_w:
	ldr w2, [x0, #-4]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_down_ldr_w, .-step_then_load_down_ldr_w

	.balign 4
	.globl step_then_load_down_ldr_x
	.type step_then_load_down_ldr_x, @function
step_then_load_down_ldr_x:
	ldr x2, [x0, #-8]!
	str x0, [x1, #0]
	mov x0, x2
	ret
	.size step_then_load_down_ldr_x, .-step_then_load_down_ldr_x

	.balign 4
	.globl step_then_load_down_ldr_s
	.type step_then_load_down_ldr_s, @function
step_then_load_down_ldr_s:
	ldr s0, [x0, #-4]!
	str x0, [x1, #0]
	ret
	.size step_then_load_down_ldr_s, .-step_then_load_down_ldr_s

	.balign 4
	.globl step_then_load_down_ldr_d
	.type step_then_load_down_ldr_d, @function
step_then_load_down_ldr_d:
	ldr d0, [x0, #-8]!
	str x0, [x1, #0]
	ret
	.size step_then_load_down_ldr_d, .-step_then_load_down_ldr_d

	.balign 4
	.globl step_then_load_down_ldr_q
	.type step_then_load_down_ldr_q, @function
step_then_load_down_ldr_q:
	ldr q0, [x0, #-16]!
	str x0, [x1, #0]
	ret
	.size step_then_load_down_ldr_q, .-step_then_load_down_ldr_q

	.balign 4
	.globl step_then_store_down_strb
	.type step_then_store_down_strb, @function
step_then_store_down_strb:
	strb w1, [x0, #-1]!
	ret
	.size step_then_store_down_strb, .-step_then_store_down_strb

	.balign 4
	.globl step_then_store_down_strh
	.type step_then_store_down_strh, @function
step_then_store_down_strh:
	strh w1, [x0, #-2]!
	ret
	.size step_then_store_down_strh, .-step_then_store_down_strh

	.balign 4
	.globl step_then_store_down_str_w
	.type step_then_store_down_str_w, @function
step_then_store_down_str_w:
	str w1, [x0, #-4]!
	ret
	.size step_then_store_down_str_w, .-step_then_store_down_str_w

	.balign 4
	.globl step_then_store_down_str_x
	.type step_then_store_down_str_x, @function
step_then_store_down_str_x:
	str x1, [x0, #-8]!
	ret
	.size step_then_store_down_str_x, .-step_then_store_down_str_x

	.balign 4
	.globl step_then_store_down_str_s
	.type step_then_store_down_str_s, @function
step_then_store_down_str_s:
	str s0, [x0, #-4]!
	ret
	.size step_then_store_down_str_s, .-step_then_store_down_str_s

	.balign 4
	.globl step_then_store_down_str_d
	.type step_then_store_down_str_d, @function
step_then_store_down_str_d:
	str d0, [x0, #-8]!
	ret
	.size step_then_store_down_str_d, .-step_then_store_down_str_d

	.balign 4
	.globl step_then_store_down_str_q
	.type step_then_store_down_str_q, @function
step_then_store_down_str_q:
	str q0, [x0, #-16]!
	ret
	.size step_then_store_down_str_q, .-step_then_store_down_str_q

	.balign 4
	.globl flags_of_add_w
	.type flags_of_add_w, @function
flags_of_add_w:
	adds w0, w0, w1
	csel w0, w2, w0, eq
	ret
	.size flags_of_add_w, .-flags_of_add_w

	.balign 4
	.globl flags_of_sub_w
	.type flags_of_sub_w, @function
flags_of_sub_w:
	subs w0, w0, w1
	csel w0, w2, w0, lo
	ret
	.size flags_of_sub_w, .-flags_of_sub_w

	.balign 4
	.globl flags_of_and_w
	.type flags_of_and_w, @function
flags_of_and_w:
	ands w0, w0, w1
	csel w0, w2, w0, eq
	ret
	.size flags_of_and_w, .-flags_of_and_w

	.balign 4
	.globl flags_of_add_x
	.type flags_of_add_x, @function
flags_of_add_x:
	adds x0, x0, x1
	csel x0, x2, x0, eq
	ret
	.size flags_of_add_x, .-flags_of_add_x

	.balign 4
	.globl flags_of_sub_x
	.type flags_of_sub_x, @function
flags_of_sub_x:
	subs x0, x0, x1
	csel x0, x2, x0, lo
	ret
	.size flags_of_sub_x, .-flags_of_sub_x

	.balign 4
	.globl flags_of_and_x
	.type flags_of_and_x, @function
flags_of_and_x:
	ands x0, x0, x1
	csel x0, x2, x0, eq
	ret
	.size flags_of_and_x, .-flags_of_and_x

	.balign 4
	.globl low_words
	.type low_words, @function
low_words:
	and w0, w0, w1
	ret
	.size low_words, .-low_words

	.balign 4
	.globl zeros
	.type zeros, @function
zeros:
	strh wzr, [x0, #0]
	str wzr, [x0, #8]
	ret
	.size zeros, .-zeros
	.section .note.GNU-stack,"",@progbits
