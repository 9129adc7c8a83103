; Patterns that `rulec synth` found a shorter way for, and rules that no derived term reaches.

; fires: smax_zero
define i32 @at_least_zero(i32 %a) {
  %r = call i32 @llvm.smax.i32(i32 %a, i32 0)
  ret i32 %r
}

; fires: select_by_sign[zero_or_above]
define i32 @unless_negative(i32 %a, i32 %b) {
  %negative = icmp slt i32 %a, 0
  %r = select i1 %negative, i32 0, i32 %b
  ret i32 %r
}

; fires: twice[f32]
define float @twice(float %a) {
  %r = fmul float %a, 2.0
  ret float %r
}

; fires: missing_bits
define <8 x i16> @is_even(<8 x i16> %a) {
  %low = and <8 x i16> %a, splat (i16 1)
  %r = xor <8 x i16> %low, splat (i16 1)
  ret <8 x i16> %r
}

; fires: negative_longs
define <2 x i64> @signs(<2 x i64> %a) {
  %negative = icmp slt <2 x i64> %a, zeroinitializer
  %r = sext <2 x i1> %negative to <2 x i64>
  ret <2 x i64> %r
}

; fires: quad_of_words
define <8 x i16> @four_words(<8 x i16> %a) {
  %r = mul <8 x i16> %a, <i16 1, i16 2, i16 1, i16 2, i16 1, i16 2, i16 1, i16 2>
  ret <8 x i16> %r
}

declare i32 @llvm.smax.i32(i32, i32)
