; Each window rule, in the smallest function that meets it. An input that is returned lives on, and a
; statement that clobbers the other registers makes a value a reload.

; fires: commute[ANDQ]
define i64 @commute_andq(i64 %a, i64 %b, ptr %p) nounwind {
  %r = and i64 %a, %b
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: commute[ORQ]
define i64 @commute_orq(i64 %a, i64 %b, ptr %p) nounwind {
  %r = or i64 %a, %b
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: commute[XORQ]
define i64 @commute_xorq(i64 %a, i64 %b, ptr %p) nounwind {
  %r = xor i64 %a, %b
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: commute_product[IMULQ]
define i64 @product_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = mul i64 %a, %b
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: twice[IMULQ]
define i64 @twice_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = shl i64 %a, 1
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: scale[IMULQ]
define i64 @scale_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = shl i64 %a, 3
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: commute_choice[IMULQ]
define i64 @choice_q(i64 %a, i64 %b, ptr %p) nounwind {
  %c = icmp ult i64 %a, 9
  %r = select i1 %c, i64 %b, i64 %a
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: increment[LEAQ]
define void @increment_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = add i64 %a, 1
  call void asm sideeffect "", "{rdi}"(i64 %r)
  ret void
}

; fires: decrement[LEAQ]
define void @decrement_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = add i64 %a, -1
  call void asm sideeffect "", "{rdi}"(i64 %r)
  ret void
}

; fires: add_constant[LEAQ]
define void @constant_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = add i64 %a, 9
  call void asm sideeffect "", "{rdi}"(i64 %r)
  ret void
}

; fires: add_index[LEAQ]
define void @add_index_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = add i64 %a, %b
  call void asm sideeffect "", "{rdi}"(i64 %r)
  store volatile i64 %b, ptr %p
  ret void
}

; fires: add_base[LEAQ]
define void @add_base_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = add i64 %a, %b
  call void asm sideeffect "", "{rsi}"(i64 %r)
  store volatile i64 %a, ptr %p
  ret void
}

; fires: share_step[i64]
define i64 @share_step_q(i64 %a, i64 %b, i64 %other) nounwind {
  %r = add i64 %a, -3
  %c = icmp eq i64 %r, 0
  %s = select i1 %c, i64 %other, i64 %r
  ret i64 %s
}

; fires: share_difference[i64]
define i64 @share_difference_q(i64 %a, i64 %b, i64 %other) nounwind {
  %r = sub i64 %a, %b
  %c = icmp ult i64 %a, %b
  %s = select i1 %c, i64 %other, i64 %r
  ret i64 %s
}

; fires: fold[SUBQ]
define i64 @fold_subq() nounwind {
  %a = call i64 asm sideeffect "", "={rax}"()
  %b = call i64 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %a)
  %r = sub i64 %a, %b
  ret i64 %r
}

; fires: fold[ANDQ]
define i64 @fold_andq() nounwind {
  %a = call i64 asm sideeffect "", "={rax}"()
  %b = call i64 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %a)
  %r = and i64 %a, %b
  ret i64 %r
}

; fires: fold[ORQ]
define i64 @fold_orq() nounwind {
  %a = call i64 asm sideeffect "", "={rax}"()
  %b = call i64 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %a)
  %r = or i64 %a, %b
  ret i64 %r
}

; fires: fold[XORQ]
define i64 @fold_xorq() nounwind {
  %a = call i64 asm sideeffect "", "={rax}"()
  %b = call i64 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %a)
  %r = xor i64 %a, %b
  ret i64 %r
}

; fires: fold_index[LEAQ]
define i64 @fold_index_q() nounwind {
  %a = call i64 asm sideeffect "", "={rax}"()
  %b = call i64 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %a)
  %r = add i64 %a, %b
  ret i64 %r
}

; fires: fold_base[LEAQ]
define i64 @fold_base_q(i64 %b) nounwind {
  %a = call i64 asm sideeffect "", "={rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %r = add i64 %b, %a
  ret i64 %r
}

; fires: fold_product[LEAQ]
define i64 @fold_product_q() nounwind {
  %a = call i64 asm sideeffect "", "={rax}"()
  %b = call i64 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %a)
  %r = mul i64 %a, %b
  ret i64 %r
}

; fires: commute[ANDL]
define i32 @commute_andl(i32 %a, i32 %b, ptr %p) nounwind {
  %r = and i32 %a, %b
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: commute[ORL]
define i32 @commute_orl(i32 %a, i32 %b, ptr %p) nounwind {
  %r = or i32 %a, %b
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: commute[XORL]
define i32 @commute_xorl(i32 %a, i32 %b, ptr %p) nounwind {
  %r = xor i32 %a, %b
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: commute_product[IMULL]
define i32 @product_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = mul i32 %a, %b
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: twice[IMULL]
define i32 @twice_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = shl i32 %a, 1
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: scale[IMULL]
define i32 @scale_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = shl i32 %a, 3
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: commute_choice[IMULL]
define i32 @choice_l(i32 %a, i32 %b, ptr %p) nounwind {
  %c = icmp ult i32 %a, 9
  %r = select i1 %c, i32 %b, i32 %a
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: increment[LEAL]
define void @increment_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = add i32 %a, 1
  call void asm sideeffect "", "{rdi}"(i32 %r)
  ret void
}

; fires: decrement[LEAL]
define void @decrement_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = add i32 %a, -1
  call void asm sideeffect "", "{rdi}"(i32 %r)
  ret void
}

; fires: add_constant[LEAL]
define void @constant_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = add i32 %a, 9
  call void asm sideeffect "", "{rdi}"(i32 %r)
  ret void
}

; fires: add_index[LEAL]
define void @add_index_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = add i32 %a, %b
  call void asm sideeffect "", "{rdi}"(i32 %r)
  store volatile i32 %b, ptr %p
  ret void
}

; fires: add_base[LEAL]
define void @add_base_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = add i32 %a, %b
  call void asm sideeffect "", "{rsi}"(i32 %r)
  store volatile i32 %a, ptr %p
  ret void
}

; fires: share_step[i32]
define i32 @share_step_l(i32 %a, i32 %b, i32 %other) nounwind {
  %r = add i32 %a, -3
  %c = icmp eq i32 %r, 0
  %s = select i1 %c, i32 %other, i32 %r
  ret i32 %s
}

; fires: share_difference[i32]
define i32 @share_difference_l(i32 %a, i32 %b, i32 %other) nounwind {
  %r = sub i32 %a, %b
  %c = icmp ult i32 %a, %b
  %s = select i1 %c, i32 %other, i32 %r
  ret i32 %s
}

; fires: fold[SUBL]
define i32 @fold_subl() nounwind {
  %a = call i32 asm sideeffect "", "={rax}"()
  %b = call i32 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a)
  %r = sub i32 %a, %b
  ret i32 %r
}

; fires: fold[ANDL]
define i32 @fold_andl() nounwind {
  %a = call i32 asm sideeffect "", "={rax}"()
  %b = call i32 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a)
  %r = and i32 %a, %b
  ret i32 %r
}

; fires: fold[ORL]
define i32 @fold_orl() nounwind {
  %a = call i32 asm sideeffect "", "={rax}"()
  %b = call i32 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a)
  %r = or i32 %a, %b
  ret i32 %r
}

; fires: fold[XORL]
define i32 @fold_xorl() nounwind {
  %a = call i32 asm sideeffect "", "={rax}"()
  %b = call i32 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a)
  %r = xor i32 %a, %b
  ret i32 %r
}

; fires: fold_index[LEAL]
define i32 @fold_index_l() nounwind {
  %a = call i32 asm sideeffect "", "={rax}"()
  %b = call i32 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a)
  %r = add i32 %a, %b
  ret i32 %r
}

; fires: fold_base[LEAL]
define i32 @fold_base_l(i32 %b) nounwind {
  %a = call i32 asm sideeffect "", "={rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %r = add i32 %b, %a
  ret i32 %r
}

; fires: fold_product[LEAL]
define i32 @fold_product_l() nounwind {
  %a = call i32 asm sideeffect "", "={rax}"()
  %b = call i32 asm sideeffect "", "={rcx}"()
  call void asm sideeffect "", "{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a)
  %r = mul i32 %a, %b
  ret i32 %r
}

; fires: clear
define i32 @clear() nounwind {
  ret i32 0
}

; fires: fold_compared[CMPQ]
define i1 @compare_i64(i64 %a) nounwind {
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %r = icmp ult i64 %a, 9
  ret i1 %r
}

; fires: fold_compared[CMPL]
define i1 @compare_i32(i32 %a) nounwind {
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %r = icmp ult i32 %a, 9
  ret i1 %r
}

; fires: fold_compared[CMPB]
define i1 @compare_i8(i8 %a) nounwind {
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %r = icmp ult i8 %a, 9
  ret i1 %r
}

; fires: fold_compared[TESTB]
define i1 @test_reload(i8 %a) nounwind {
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %m = and i8 %a, 6
  %r = icmp eq i8 %m, 0
  ret i1 %r
}

; fires: fold_extended[MOVZBL]
define i64 @extend_i8(i64 %a) nounwind {
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %n = trunc i64 %a to i8
  %r = zext i8 %n to i64
  ret i64 %r
}

; fires: fold_extended[MOVZWL]
define i64 @extend_i16(i64 %a) nounwind {
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %n = trunc i64 %a to i16
  %r = zext i16 %n to i64
  ret i64 %r
}

; fires: fold_extended[MOVSLQ]
define i64 @extend_i32(i64 %a) nounwind {
  call void asm sideeffect "", "~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %n = trunc i64 %a to i32
  %r = sext i32 %n to i64
  ret i64 %r
}

; fires: test_byte[i16]
define i1 @test_i16(i16 %a) nounwind {
  %m = and i16 %a, 6
  %r = icmp eq i16 %m, 0
  ret i1 %r
}

; fires: test_byte[i32]
define i1 @test_i32(i32 %a) nounwind {
  %m = and i32 %a, 6
  %r = icmp eq i32 %m, 0
  ret i1 %r
}

; fires: test_byte[i64]
define i1 @test_i64(i64 %a) nounwind {
  %m = and i64 %a, 6
  %r = icmp eq i64 %m, 0
  ret i1 %r
}

; fires: commute_floats[ADDSS]
define float @add_f32(float %a, float %b, ptr %p) nounwind {
  %r = fadd float %a, %b
  store volatile float %r, ptr %p
  ret float %a
}

; fires: commute_float_lanes[4xf32][ADDPS]
define <4 x float> @add_4xf32(<4 x float> %a, <4 x float> %b, ptr %p) nounwind {
  %r = fadd <4 x float> %a, %b
  store volatile <4 x float> %r, ptr %p
  ret <4 x float> %a
}

; fires: commute_floats[MULSS]
define float @mul_f32(float %a, float %b, ptr %p) nounwind {
  %r = fmul float %a, %b
  store volatile float %r, ptr %p
  ret float %a
}

; fires: commute_float_lanes[4xf32][MULPS]
define <4 x float> @mul_4xf32(<4 x float> %a, <4 x float> %b, ptr %p) nounwind {
  %r = fmul <4 x float> %a, %b
  store volatile <4 x float> %r, ptr %p
  ret <4 x float> %a
}

; fires: keep_other[f32]
define float @keep_f32(float %a, float %b, i1 %c, ptr %p) nounwind {
  %r = select i1 %c, float %a, float %b
  store volatile float %r, ptr %p
  ret float %a
}

; fires: commute_floats[ADDSD]
define double @add_f64(double %a, double %b, ptr %p) nounwind {
  %r = fadd double %a, %b
  store volatile double %r, ptr %p
  ret double %a
}

; fires: commute_float_lanes[2xf64][ADDPD]
define <2 x double> @add_2xf64(<2 x double> %a, <2 x double> %b, ptr %p) nounwind {
  %r = fadd <2 x double> %a, %b
  store volatile <2 x double> %r, ptr %p
  ret <2 x double> %a
}

; fires: commute_floats[MULSD]
define double @mul_f64(double %a, double %b, ptr %p) nounwind {
  %r = fmul double %a, %b
  store volatile double %r, ptr %p
  ret double %a
}

; fires: commute_float_lanes[2xf64][MULPD]
define <2 x double> @mul_2xf64(<2 x double> %a, <2 x double> %b, ptr %p) nounwind {
  %r = fmul <2 x double> %a, %b
  store volatile <2 x double> %r, ptr %p
  ret <2 x double> %a
}

; fires: keep_other[f64]
define double @keep_f64(double %a, double %b, i1 %c, ptr %p) nounwind {
  %r = select i1 %c, double %a, double %b
  store volatile double %r, ptr %p
  ret double %a
}

; fires: commute_lanes[PAND]
define <2 x i64> @pand(<2 x i64> %a, <2 x i64> %b, ptr %p) nounwind {
  %r = and <2 x i64> %a, %b
  store volatile <2 x i64> %r, ptr %p
  ret <2 x i64> %a
}

; fires: commute_lanes[POR]
define <2 x i64> @por(<2 x i64> %a, <2 x i64> %b, ptr %p) nounwind {
  %r = or <2 x i64> %a, %b
  store volatile <2 x i64> %r, ptr %p
  ret <2 x i64> %a
}

; fires: commute_lanes[PXOR]
define <2 x i64> @pxor(<2 x i64> %a, <2 x i64> %b, ptr %p) nounwind {
  %r = xor <2 x i64> %a, %b
  store volatile <2 x i64> %r, ptr %p
  ret <2 x i64> %a
}

; fires: commute_lanes[PADDB]
define <16 x i8> @paddb(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %r = add <16 x i8> %a, %b
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_lanes[PADDW]
define <8 x i16> @paddw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = add <8 x i16> %a, %b
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PADDD]
define <4 x i32> @paddd(<4 x i32> %a, <4 x i32> %b, ptr %p) nounwind {
  %r = add <4 x i32> %a, %b
  store volatile <4 x i32> %r, ptr %p
  ret <4 x i32> %a
}

; fires: commute_lanes[PADDQ]
define <2 x i64> @paddq(<2 x i64> %a, <2 x i64> %b, ptr %p) nounwind {
  %r = add <2 x i64> %a, %b
  store volatile <2 x i64> %r, ptr %p
  ret <2 x i64> %a
}

; fires: commute_lanes[PADDSB]
define <16 x i8> @paddsb(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %r = call <16 x i8> @llvm.sadd.sat.v16i8(<16 x i8> %a, <16 x i8> %b)
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_lanes[PADDSW]
define <8 x i16> @paddsw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PADDUSB]
define <16 x i8> @paddusb(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %r = call <16 x i8> @llvm.uadd.sat.v16i8(<16 x i8> %a, <16 x i8> %b)
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_lanes[PADDUSW]
define <8 x i16> @paddusw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.uadd.sat.v8i16(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PMINUB]
define <16 x i8> @pminub(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %r = call <16 x i8> @llvm.umin.v16i8(<16 x i8> %a, <16 x i8> %b)
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_lanes[PMAXUB]
define <16 x i8> @pmaxub(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %r = call <16 x i8> @llvm.umax.v16i8(<16 x i8> %a, <16 x i8> %b)
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_lanes[PMINSW]
define <8 x i16> @pminsw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.smin.v8i16(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PMAXSW]
define <8 x i16> @pmaxsw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.smax.v8i16(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PMULLW]
define <8 x i16> @pmullw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = mul <8 x i16> %a, %b
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PMULHW]
define <8 x i16> @pmulhw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PMULHUW]
define <8 x i16> @pmulhuw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.x86.sse2.pmulhu.w(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PMULUDQ]
define <2 x i64> @pmuludq(<2 x i64> %a, <2 x i64> %b, ptr %p) nounwind {
  %x = and <2 x i64> %a, splat (i64 4294967295)
  %y = and <2 x i64> %b, splat (i64 4294967295)
  %r = mul <2 x i64> %x, %y
  store volatile <2 x i64> %r, ptr %p
  ret <2 x i64> %a
}

; fires: commute_lanes[PCMPEQB]
define <16 x i8> @pcmpeqb(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %c = icmp eq <16 x i8> %a, %b
  %r = sext <16 x i1> %c to <16 x i8>
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_lanes[PCMPEQW]
define <8 x i16> @pcmpeqw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %c = icmp eq <8 x i16> %a, %b
  %r = sext <8 x i1> %c to <8 x i16>
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_lanes[PCMPEQD]
define <4 x i32> @pcmpeqd(<4 x i32> %a, <4 x i32> %b, ptr %p) nounwind {
  %c = icmp eq <4 x i32> %a, %b
  %r = sext <4 x i1> %c to <4 x i32>
  store volatile <4 x i32> %r, ptr %p
  ret <4 x i32> %a
}

; fires: fold_vector[PAND]
define <2 x i64> @fold_pand() nounwind {
  %a = call <2 x i64> asm sideeffect "", "={xmm0}"()
  %b = call <2 x i64> asm sideeffect "", "={xmm1}"()
  call void asm sideeffect "", "{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"(<2 x i64> %a)
  %r = and <2 x i64> %a, %b
  ret <2 x i64> %r
}

; fires: fold_vector[POR]
define <2 x i64> @fold_por() nounwind {
  %a = call <2 x i64> asm sideeffect "", "={xmm0}"()
  %b = call <2 x i64> asm sideeffect "", "={xmm1}"()
  call void asm sideeffect "", "{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"(<2 x i64> %a)
  %r = or <2 x i64> %a, %b
  ret <2 x i64> %r
}

; fires: fold_vector[PXOR]
define <2 x i64> @fold_pxor() nounwind {
  %a = call <2 x i64> asm sideeffect "", "={xmm0}"()
  %b = call <2 x i64> asm sideeffect "", "={xmm1}"()
  call void asm sideeffect "", "{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"(<2 x i64> %a)
  %r = xor <2 x i64> %a, %b
  ret <2 x i64> %r
}

; fires: fold_vector[PADDW]
define <8 x i16> @fold_paddw() nounwind {
  %a = call <8 x i16> asm sideeffect "", "={xmm0}"()
  %b = call <8 x i16> asm sideeffect "", "={xmm1}"()
  call void asm sideeffect "", "{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"(<8 x i16> %a)
  %r = add <8 x i16> %a, %b
  ret <8 x i16> %r
}

; fires: fold_vector[PADDD]
define <4 x i32> @fold_paddd() nounwind {
  %a = call <4 x i32> asm sideeffect "", "={xmm0}"()
  %b = call <4 x i32> asm sideeffect "", "={xmm1}"()
  call void asm sideeffect "", "{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"(<4 x i32> %a)
  %r = add <4 x i32> %a, %b
  ret <4 x i32> %r
}

; fires: fold_vector[PADDQ]
define <2 x i64> @fold_paddq() nounwind {
  %a = call <2 x i64> asm sideeffect "", "={xmm0}"()
  %b = call <2 x i64> asm sideeffect "", "={xmm1}"()
  call void asm sideeffect "", "{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"(<2 x i64> %a)
  %r = add <2 x i64> %a, %b
  ret <2 x i64> %r
}
