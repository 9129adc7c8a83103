; Two instructions that a window rule joins: an access and a step of its pointer, or an operation and its comparison.

; fires: load_then_step[up][LDR], load_then_step[up][LDRB], load_then_step[up][LDRH]
; fires: load_then_step[up][LDRSB], load_then_step[up][LDRSH]
define void @load_then_step_up(ptr %p0, ptr %p1, ptr %p2, ptr %p3, ptr %p4) {
  %q0 = getelementptr i8, ptr %p0, i32 8
  %v0 = load i32, ptr %p0
  call void @use(ptr %q0, i32 %v0)
  %q1 = getelementptr i8, ptr %p1, i32 8
  %v1 = load i8, ptr %p1
  %w1 = zext i8 %v1 to i32
  call void @use(ptr %q1, i32 %w1)
  %q2 = getelementptr i8, ptr %p2, i32 8
  %v2 = load i16, ptr %p2
  %w2 = zext i16 %v2 to i32
  call void @use(ptr %q2, i32 %w2)
  %q3 = getelementptr i8, ptr %p3, i32 8
  %v3 = load i8, ptr %p3
  %w3 = sext i8 %v3 to i32
  call void @use(ptr %q3, i32 %w3)
  %q4 = getelementptr i8, ptr %p4, i32 8
  %v4 = load i16, ptr %p4
  %w4 = sext i16 %v4 to i32
  call void @use(ptr %q4, i32 %w4)
  ret void
}

; fires: store_then_step[up][STR], store_then_step[up][STRB], store_then_step[up][STRH]
define void @store_then_step_up(ptr %p0, ptr %p1, ptr %p2) {
  %q0 = getelementptr i8, ptr %p0, i32 8
  store i32 1, ptr %p0
  call void @use(ptr %q0, i32 0)
  %q1 = getelementptr i8, ptr %p1, i32 8
  store i8 1, ptr %p1
  call void @use(ptr %q1, i32 0)
  %q2 = getelementptr i8, ptr %p2, i32 8
  store i16 1, ptr %p2
  call void @use(ptr %q2, i32 0)
  ret void
}

; fires: step_then_load[up][LDR], step_then_load[up][LDRB], step_then_load[up][LDRH]
; fires: step_then_load[up][LDRSB], step_then_load[up][LDRSH]
define void @step_then_load_up(ptr %p0, ptr %p1, ptr %p2, ptr %p3, ptr %p4) {
  %q0 = getelementptr i8, ptr %p0, i32 8
  %v0 = load i32, ptr %q0
  call void @use(ptr %q0, i32 %v0)
  %q1 = getelementptr i8, ptr %p1, i32 8
  %v1 = load i8, ptr %q1
  %w1 = zext i8 %v1 to i32
  call void @use(ptr %q1, i32 %w1)
  %q2 = getelementptr i8, ptr %p2, i32 8
  %v2 = load i16, ptr %q2
  %w2 = zext i16 %v2 to i32
  call void @use(ptr %q2, i32 %w2)
  %q3 = getelementptr i8, ptr %p3, i32 8
  %v3 = load i8, ptr %q3
  %w3 = sext i8 %v3 to i32
  call void @use(ptr %q3, i32 %w3)
  %q4 = getelementptr i8, ptr %p4, i32 8
  %v4 = load i16, ptr %q4
  %w4 = sext i16 %v4 to i32
  call void @use(ptr %q4, i32 %w4)
  ret void
}

; fires: step_then_store[up][STR], step_then_store[up][STRB], step_then_store[up][STRH]
define void @step_then_store_up(ptr %p0, ptr %p1, ptr %p2) {
  %q0 = getelementptr i8, ptr %p0, i32 8
  store i32 1, ptr %q0
  call void @use(ptr %q0, i32 0)
  %q1 = getelementptr i8, ptr %p1, i32 8
  store i8 1, ptr %q1
  call void @use(ptr %q1, i32 0)
  %q2 = getelementptr i8, ptr %p2, i32 8
  store i16 1, ptr %q2
  call void @use(ptr %q2, i32 0)
  ret void
}

; fires: load_then_step[down][LDR], load_then_step[down][LDRB], load_then_step[down][LDRH]
; fires: load_then_step[down][LDRSB], load_then_step[down][LDRSH]
define void @load_then_step_down(ptr %p0, ptr %p1, ptr %p2, ptr %p3, ptr %p4) {
  %q0 = getelementptr i8, ptr %p0, i32 -8
  %v0 = load i32, ptr %p0
  call void @use(ptr %q0, i32 %v0)
  %q1 = getelementptr i8, ptr %p1, i32 -8
  %v1 = load i8, ptr %p1
  %w1 = zext i8 %v1 to i32
  call void @use(ptr %q1, i32 %w1)
  %q2 = getelementptr i8, ptr %p2, i32 -8
  %v2 = load i16, ptr %p2
  %w2 = zext i16 %v2 to i32
  call void @use(ptr %q2, i32 %w2)
  %q3 = getelementptr i8, ptr %p3, i32 -8
  %v3 = load i8, ptr %p3
  %w3 = sext i8 %v3 to i32
  call void @use(ptr %q3, i32 %w3)
  %q4 = getelementptr i8, ptr %p4, i32 -8
  %v4 = load i16, ptr %p4
  %w4 = sext i16 %v4 to i32
  call void @use(ptr %q4, i32 %w4)
  ret void
}

; fires: store_then_step[down][STR], store_then_step[down][STRB], store_then_step[down][STRH]
define void @store_then_step_down(ptr %p0, ptr %p1, ptr %p2) {
  %q0 = getelementptr i8, ptr %p0, i32 -8
  store i32 1, ptr %p0
  call void @use(ptr %q0, i32 0)
  %q1 = getelementptr i8, ptr %p1, i32 -8
  store i8 1, ptr %p1
  call void @use(ptr %q1, i32 0)
  %q2 = getelementptr i8, ptr %p2, i32 -8
  store i16 1, ptr %p2
  call void @use(ptr %q2, i32 0)
  ret void
}

; fires: step_then_load[down][LDR], step_then_load[down][LDRB], step_then_load[down][LDRH]
; fires: step_then_load[down][LDRSB], step_then_load[down][LDRSH]
define void @step_then_load_down(ptr %p0, ptr %p1, ptr %p2, ptr %p3, ptr %p4) {
  %q0 = getelementptr i8, ptr %p0, i32 -8
  %v0 = load i32, ptr %q0
  call void @use(ptr %q0, i32 %v0)
  %q1 = getelementptr i8, ptr %p1, i32 -8
  %v1 = load i8, ptr %q1
  %w1 = zext i8 %v1 to i32
  call void @use(ptr %q1, i32 %w1)
  %q2 = getelementptr i8, ptr %p2, i32 -8
  %v2 = load i16, ptr %q2
  %w2 = zext i16 %v2 to i32
  call void @use(ptr %q2, i32 %w2)
  %q3 = getelementptr i8, ptr %p3, i32 -8
  %v3 = load i8, ptr %q3
  %w3 = sext i8 %v3 to i32
  call void @use(ptr %q3, i32 %w3)
  %q4 = getelementptr i8, ptr %p4, i32 -8
  %v4 = load i16, ptr %q4
  %w4 = sext i16 %v4 to i32
  call void @use(ptr %q4, i32 %w4)
  ret void
}

; fires: step_then_store[down][STR], step_then_store[down][STRB], step_then_store[down][STRH]
define void @step_then_store_down(ptr %p0, ptr %p1, ptr %p2) {
  %q0 = getelementptr i8, ptr %p0, i32 -8
  store i32 1, ptr %q0
  call void @use(ptr %q0, i32 0)
  %q1 = getelementptr i8, ptr %p1, i32 -8
  store i8 1, ptr %q1
  call void @use(ptr %q1, i32 0)
  %q2 = getelementptr i8, ptr %p2, i32 -8
  store i16 1, ptr %q2
  call void @use(ptr %q2, i32 0)
  ret void
}

; fires: share_flags[ADD]
define i32 @add_and_test(i32 %a, i32 %b, i32 %c) {
  %r = add i32 %a, %b
  %t = icmp slt i32 %r, 0
  %s = select i1 %t, i32 %c, i32 %r
  ret i32 %s
}

; fires: share_flags[SUB]
define i32 @sub_and_test(i32 %a, i32 %b, i32 %c) {
  %r = sub i32 %a, %b
  %t = icmp eq i32 %r, 0
  %s = select i1 %t, i32 %c, i32 %r
  ret i32 %s
}

; fires: share_flags[AND]
define i32 @and_and_test(i32 %a, i32 %b, i32 %c) {
  %r = and i32 %a, %b
  %t = icmp eq i32 %r, 0
  %s = select i1 %t, i32 %c, i32 %r
  ret i32 %s
}

; fires: share_flags[EOR]
define i32 @xor_and_test(i32 %a, i32 %b, i32 %c) {
  %r = xor i32 %a, %b
  %t = icmp slt i32 %r, 0
  %s = select i1 %t, i32 %c, i32 %r
  ret i32 %s
}

; fires: load_then_step[Dpr], load_then_step[Qpr]
define void @vector_load_then_step(ptr %p0, ptr %p1, <2 x i32> %x0, <4 x i32> %x1) {
  %v0 = load <2 x i32>, ptr %p0, align 1
  %q0 = getelementptr i8, ptr %p0, i32 8
  %v1 = load <4 x i32>, ptr %p1, align 1
  %q1 = getelementptr i8, ptr %p1, i32 16
  call void @use_vectors(ptr %q0, ptr %q1, <2 x i32> %v0, <4 x i32> %v1)
  ret void
}

; fires: store_then_step[Half], store_then_step[Qpr]
define void @vector_store_then_step(ptr %p0, ptr %p1, <2 x i32> %x0, <4 x i32> %x1) {
  store <2 x i32> %x0, ptr %p0, align 1
  %q0 = getelementptr i8, ptr %p0, i32 8
  store <4 x i32> %x1, ptr %p1, align 1
  %q1 = getelementptr i8, ptr %p1, i32 16
  call void @use_vectors(ptr %q0, ptr %q1, <2 x i32> %x0, <4 x i32> %x1)
  ret void
}

declare void @use(ptr, i32)
declare void @use_vectors(ptr, ptr, <2 x i32>, <4 x i32>)
