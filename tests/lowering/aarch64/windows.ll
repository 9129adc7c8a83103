; Each window rule, in the smallest function that meets it.

; fires: load_pair[LDR_W], store_pair[LDR_W]
define void @swap_w(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  store i32 %b, ptr %p
  store i32 %a, ptr %q
  ret void
}

; fires: load_pair[LDR_X], store_pair[LDR_X]
define void @swap_x(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load i64, ptr %p
  %b = load i64, ptr %q
  store i64 %b, ptr %p
  store i64 %a, ptr %q
  ret void
}

; fires: load_pair[LDR_S], store_pair[LDR_S]
define void @swap_s(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load float, ptr %p
  %b = load float, ptr %q
  store float %b, ptr %p
  store float %a, ptr %q
  ret void
}

; fires: load_pair[LDR_D], store_pair[LDR_D]
define void @swap_d(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load double, ptr %p
  %b = load double, ptr %q
  store double %b, ptr %p
  store double %a, ptr %q
  ret void
}

; fires: load_pair[LDR_Q], store_pair[LDR_Q]
define void @swap_q(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 16
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  store <4 x i32> %b, ptr %p
  store <4 x i32> %a, ptr %q
  ret void
}

; fires: load_then_step[up][LDRB_W]
define i32 @load_then_step_up_ldrb_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  store ptr %q, ptr %next
  %r = zext i8 %a to i32
  ret i32 %r
}

; fires: load_then_step[up][LDRB_U]
define i64 @load_then_step_up_ldrb_u(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  store ptr %q, ptr %next
  %r = zext i8 %a to i64
  ret i64 %r
}

; fires: load_then_step[up][LDRH_W]
define i32 @load_then_step_up_ldrh_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 2
  %a = load i16, ptr %p
  store ptr %q, ptr %next
  %r = zext i16 %a to i32
  ret i32 %r
}

; fires: load_then_step[up][LDR_W]
define i32 @load_then_step_up_ldr_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p
  store ptr %q, ptr %next
  ret i32 %a
}

; fires: load_then_step[up][LDR_X]
define i64 @load_then_step_up_ldr_x(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load i64, ptr %p
  store ptr %q, ptr %next
  ret i64 %a
}

; fires: load_then_step[up][LDR_S]
define float @load_then_step_up_ldr_s(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load float, ptr %p
  store ptr %q, ptr %next
  ret float %a
}

; fires: load_then_step[up][LDR_D]
define double @load_then_step_up_ldr_d(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load double, ptr %p
  store ptr %q, ptr %next
  ret double %a
}

; fires: load_then_step[up][LDR_Q]
define <4 x i32> @load_then_step_up_ldr_q(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 16
  %a = load <4 x i32>, ptr %p
  store ptr %q, ptr %next
  ret <4 x i32> %a
}

; fires: store_then_step[up][STRB]
define ptr @store_then_step_up_strb(ptr %p, i8 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[up][STRH]
define ptr @store_then_step_up_strh(ptr %p, i16 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 2
  store i16 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[up][STR_W]
define ptr @store_then_step_up_str_w(ptr %p, i32 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  store i32 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[up][STR_X]
define ptr @store_then_step_up_str_x(ptr %p, i64 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  store i64 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[up][STR_S]
define ptr @store_then_step_up_str_s(ptr %p, float %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  store float %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[up][STR_D]
define ptr @store_then_step_up_str_d(ptr %p, double %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  store double %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[up][STR_Q]
define ptr @store_then_step_up_str_q(ptr %p, <4 x i32> %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 16
  store <4 x i32> %a, ptr %p
  ret ptr %q
}

; fires: step_then_load[up][LDRB_W]
define i32 @step_then_load_up_ldrb_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %q
  store ptr %q, ptr %next
  %r = zext i8 %a to i32
  ret i32 %r
}

; fires: step_then_load[up][LDRB_U]
define i64 @step_then_load_up_ldrb_u(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %q
  store ptr %q, ptr %next
  %r = zext i8 %a to i64
  ret i64 %r
}

; fires: step_then_load[up][LDRH_W]
define i32 @step_then_load_up_ldrh_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 2
  %a = load i16, ptr %q
  store ptr %q, ptr %next
  %r = zext i16 %a to i32
  ret i32 %r
}

; fires: step_then_load[up][LDR_W]
define i32 @step_then_load_up_ldr_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %q
  store ptr %q, ptr %next
  ret i32 %a
}

; fires: step_then_load[up][LDR_X]
define i64 @step_then_load_up_ldr_x(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load i64, ptr %q
  store ptr %q, ptr %next
  ret i64 %a
}

; fires: step_then_load[up][LDR_S]
define float @step_then_load_up_ldr_s(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load float, ptr %q
  store ptr %q, ptr %next
  ret float %a
}

; fires: step_then_load[up][LDR_D]
define double @step_then_load_up_ldr_d(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load double, ptr %q
  store ptr %q, ptr %next
  ret double %a
}

; fires: step_then_load[up][LDR_Q]
define <4 x i32> @step_then_load_up_ldr_q(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 16
  %a = load <4 x i32>, ptr %q
  store ptr %q, ptr %next
  ret <4 x i32> %a
}

; fires: step_then_store[up][STRB]
define ptr @step_then_store_up_strb(ptr %p, i8 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[up][STRH]
define ptr @step_then_store_up_strh(ptr %p, i16 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 2
  store i16 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[up][STR_W]
define ptr @step_then_store_up_str_w(ptr %p, i32 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  store i32 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[up][STR_X]
define ptr @step_then_store_up_str_x(ptr %p, i64 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  store i64 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[up][STR_S]
define ptr @step_then_store_up_str_s(ptr %p, float %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 4
  store float %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[up][STR_D]
define ptr @step_then_store_up_str_d(ptr %p, double %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 8
  store double %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[up][STR_Q]
define ptr @step_then_store_up_str_q(ptr %p, <4 x i32> %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 16
  store <4 x i32> %a, ptr %q
  ret ptr %q
}

; fires: load_then_step[down][LDRB_W]
define i32 @load_then_step_down_ldrb_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -1
  %a = load i8, ptr %p
  store ptr %q, ptr %next
  %r = zext i8 %a to i32
  ret i32 %r
}

; fires: load_then_step[down][LDRB_U]
define i64 @load_then_step_down_ldrb_u(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -1
  %a = load i8, ptr %p
  store ptr %q, ptr %next
  %r = zext i8 %a to i64
  ret i64 %r
}

; fires: load_then_step[down][LDRH_W]
define i32 @load_then_step_down_ldrh_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -2
  %a = load i16, ptr %p
  store ptr %q, ptr %next
  %r = zext i16 %a to i32
  ret i32 %r
}

; fires: load_then_step[down][LDR_W]
define i32 @load_then_step_down_ldr_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  %a = load i32, ptr %p
  store ptr %q, ptr %next
  ret i32 %a
}

; fires: load_then_step[down][LDR_X]
define i64 @load_then_step_down_ldr_x(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  %a = load i64, ptr %p
  store ptr %q, ptr %next
  ret i64 %a
}

; fires: load_then_step[down][LDR_S]
define float @load_then_step_down_ldr_s(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  %a = load float, ptr %p
  store ptr %q, ptr %next
  ret float %a
}

; fires: load_then_step[down][LDR_D]
define double @load_then_step_down_ldr_d(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  %a = load double, ptr %p
  store ptr %q, ptr %next
  ret double %a
}

; fires: load_then_step[down][LDR_Q]
define <4 x i32> @load_then_step_down_ldr_q(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -16
  %a = load <4 x i32>, ptr %p
  store ptr %q, ptr %next
  ret <4 x i32> %a
}

; fires: store_then_step[down][STRB]
define ptr @store_then_step_down_strb(ptr %p, i8 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -1
  store i8 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[down][STRH]
define ptr @store_then_step_down_strh(ptr %p, i16 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -2
  store i16 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[down][STR_W]
define ptr @store_then_step_down_str_w(ptr %p, i32 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  store i32 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[down][STR_X]
define ptr @store_then_step_down_str_x(ptr %p, i64 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  store i64 %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[down][STR_S]
define ptr @store_then_step_down_str_s(ptr %p, float %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  store float %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[down][STR_D]
define ptr @store_then_step_down_str_d(ptr %p, double %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  store double %a, ptr %p
  ret ptr %q
}

; fires: store_then_step[down][STR_Q]
define ptr @store_then_step_down_str_q(ptr %p, <4 x i32> %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -16
  store <4 x i32> %a, ptr %p
  ret ptr %q
}

; fires: step_then_load[down][LDRB_W]
define i32 @step_then_load_down_ldrb_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -1
  %a = load i8, ptr %q
  store ptr %q, ptr %next
  %r = zext i8 %a to i32
  ret i32 %r
}

; fires: step_then_load[down][LDRB_U]
define i64 @step_then_load_down_ldrb_u(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -1
  %a = load i8, ptr %q
  store ptr %q, ptr %next
  %r = zext i8 %a to i64
  ret i64 %r
}

; fires: step_then_load[down][LDRH_W]
define i32 @step_then_load_down_ldrh_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -2
  %a = load i16, ptr %q
  store ptr %q, ptr %next
  %r = zext i16 %a to i32
  ret i32 %r
}

; fires: step_then_load[down][LDR_W]
define i32 @step_then_load_down_ldr_w(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  %a = load i32, ptr %q
  store ptr %q, ptr %next
  ret i32 %a
}

; fires: step_then_load[down][LDR_X]
define i64 @step_then_load_down_ldr_x(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  %a = load i64, ptr %q
  store ptr %q, ptr %next
  ret i64 %a
}

; fires: step_then_load[down][LDR_S]
define float @step_then_load_down_ldr_s(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  %a = load float, ptr %q
  store ptr %q, ptr %next
  ret float %a
}

; fires: step_then_load[down][LDR_D]
define double @step_then_load_down_ldr_d(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  %a = load double, ptr %q
  store ptr %q, ptr %next
  ret double %a
}

; fires: step_then_load[down][LDR_Q]
define <4 x i32> @step_then_load_down_ldr_q(ptr %p, ptr %next) nounwind {
  %q = getelementptr i8, ptr %p, i64 -16
  %a = load <4 x i32>, ptr %q
  store ptr %q, ptr %next
  ret <4 x i32> %a
}

; fires: step_then_store[down][STRB]
define ptr @step_then_store_down_strb(ptr %p, i8 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -1
  store i8 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[down][STRH]
define ptr @step_then_store_down_strh(ptr %p, i16 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -2
  store i16 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[down][STR_W]
define ptr @step_then_store_down_str_w(ptr %p, i32 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  store i32 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[down][STR_X]
define ptr @step_then_store_down_str_x(ptr %p, i64 %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  store i64 %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[down][STR_S]
define ptr @step_then_store_down_str_s(ptr %p, float %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -4
  store float %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[down][STR_D]
define ptr @step_then_store_down_str_d(ptr %p, double %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -8
  store double %a, ptr %q
  ret ptr %q
}

; fires: step_then_store[down][STR_Q]
define ptr @step_then_store_down_str_q(ptr %p, <4 x i32> %a) nounwind {
  %q = getelementptr i8, ptr %p, i64 -16
  store <4 x i32> %a, ptr %q
  ret ptr %q
}

; fires: share_flags[ADD_W]
define i32 @flags_of_add_w(i32 %a, i32 %b, i32 %c) nounwind {
  %v = add i32 %a, %b
  %zero = icmp eq i32 %v, 0
  %r = select i1 %zero, i32 %c, i32 %v
  ret i32 %r
}

; fires: share_flags[SUB_W]
define i32 @flags_of_sub_w(i32 %a, i32 %b, i32 %c) nounwind {
  %v = sub i32 %a, %b
  %zero = icmp ult i32 %a, %b
  %r = select i1 %zero, i32 %c, i32 %v
  ret i32 %r
}

; fires: share_flags[AND_W]
define i32 @flags_of_and_w(i32 %a, i32 %b, i32 %c) nounwind {
  %v = and i32 %a, %b
  %zero = icmp eq i32 %v, 0
  %r = select i1 %zero, i32 %c, i32 %v
  ret i32 %r
}

; fires: share_flags[ADD_X]
define i64 @flags_of_add_x(i64 %a, i64 %b, i64 %c) nounwind {
  %v = add i64 %a, %b
  %zero = icmp eq i64 %v, 0
  %r = select i1 %zero, i64 %c, i64 %v
  ret i64 %r
}

; fires: share_flags[SUB_X]
define i64 @flags_of_sub_x(i64 %a, i64 %b, i64 %c) nounwind {
  %v = sub i64 %a, %b
  %zero = icmp ult i64 %a, %b
  %r = select i1 %zero, i64 %c, i64 %v
  ret i64 %r
}

; fires: share_flags[AND_X]
define i64 @flags_of_and_x(i64 %a, i64 %b, i64 %c) nounwind {
  %v = and i64 %a, %b
  %zero = icmp eq i64 %v, 0
  %r = select i1 %zero, i64 %c, i64 %v
  ret i64 %r
}

; fires: operand_trunc[WordLogic.low]
define i32 @low_words(i64 %a, i64 %b) nounwind {
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %r = and i32 %x, %y
  ret i32 %r
}

define void @zeros(ptr %p) nounwind {
  store i8 0, ptr %p, align 8
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %p1, align 1
  %p8 = getelementptr i8, ptr %p, i64 8
  store i16 0, ptr %p8, align 8
  %p10 = getelementptr i8, ptr %p, i64 10
  store i16 0, ptr %p10, align 2
  ret void
}
