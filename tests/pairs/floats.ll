; refuted: -0.0 + 0.0 is +0.0.
define float @src_add_zero_wrong(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_add_zero_wrong(float %x) {
  ret float %x
}

; proved: The sign of a zero does not matter.
define float @src_add_zero_right(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_add_zero_right(float %x) {
  ret float %x
}

; refuted: Arithmetic may change the bits of a NaN.
define double @src_negate_by_subtraction_wrong(double %x) {
  %r = fneg double %x
  ret double %r
}
define double @tgt_negate_by_subtraction_wrong(double %x) {
  %r = fsub double -0.0, %x
  ret double %r
}

; proved: A negation is one of the results that it allows.
define double @src_negate_by_subtraction_right(double %x) {
  %r = fsub double -0.0, %x
  ret double %r
}
define double @tgt_negate_by_subtraction_right(double %x) {
  %r = fneg double %x
  ret double %r
}

; refuted: Equal operands give +0.0 both ways.
define float @src_swap_subtraction_wrong(float %x, float %y) {
  %s = fsub float %x, %y
  %r = fneg float %s
  ret float %r
}
define float @tgt_swap_subtraction_wrong(float %x, float %y) {
  %r = fsub float %y, %x
  ret float %r
}

; proved: With `nsz`.
define float @src_swap_subtraction_right(float %x, float %y) {
  %s = fsub float %x, %y
  %r = fneg nsz float %s
  ret float %r
}
define float @tgt_swap_subtraction_right(float %x, float %y) {
  %r = fsub nsz float %y, %x
  ret float %r
}

; refuted: The product of an infinity and zero is a NaN.
define float @src_times_zero_wrong(float %x) {
  %r = fmul nsz float %x, 0.0
  ret float %r
}
define float @tgt_times_zero_wrong(float %x) {
  ret float 0.0
}

; proved: A NaN is poison.
define float @src_times_zero_right(float %x) {
  %r = fmul nnan nsz float %x, 0.0
  ret float %r
}
define float @tgt_times_zero_right(float %x) {
  ret float 0.0
}

; refuted: A third is not exact.
define float @src_reciprocal_wrong(float %x) {
  %r = fdiv float %x, 3.0
  ret float %r
}
define float @tgt_reciprocal_wrong(float %x) {
  %r = fmul float %x, 0x3FD5555560000000
  ret float %r
}

; proved: A quarter is.
define float @src_reciprocal_right(float %x) {
  %r = fdiv float %x, 4.0
  ret float %r
}
define float @tgt_reciprocal_right(float %x) {
  %r = fmul float %x, 0.25
  ret float %r
}

; refuted: Doubling is not squaring.
define double @src_twice_wrong(double %x) {
  %r = fmul double %x, 2.0
  ret double %r
}
define double @tgt_twice_wrong(double %x) {
  %r = fmul double %x, %x
  ret double %r
}

; proved: It is adding.
define double @src_twice_right(double noundef %x) {
  %r = fmul double %x, 2.0
  ret double %r
}
define double @tgt_twice_right(double %x) {
  %r = fadd double %x, %x
  ret double %r
}

; refuted: One negation is left over.
define double @src_negated_factors_wrong(double %x, double %y) {
  %a = fneg double %x
  %b = fneg double %y
  %r = fmul double %a, %b
  ret double %r
}
define double @tgt_negated_factors_wrong(double %x, double %y) {
  %a = fneg double %x
  %r = fmul double %a, %y
  ret double %r
}

; proved: Both cancel.
define double @src_negated_factors_right(double %x, double %y) {
  %a = fneg double %x
  %b = fneg double %y
  %r = fmul double %a, %b
  ret double %r
}
define double @tgt_negated_factors_right(double %x, double %y) {
  %r = fmul double %x, %y
  ret double %r
}

; refuted: `ninf` on the negation says nothing about the divisor.
define float @src_negation_flags_wrong(float %x, float %y) {
  %d = fdiv float %x, %y
  %r = fneg ninf float %d
  ret float %r
}
define float @tgt_negation_flags_wrong(float %x, float %y) {
  %n = fneg float %x
  %r = fdiv ninf float %n, %y
  ret float %r
}

; proved: Without the flag.
define float @src_negation_flags_right(float %x, float %y) {
  %d = fdiv float %x, %y
  %r = fneg ninf float %d
  ret float %r
}
define float @tgt_negation_flags_right(float %x, float %y) {
  %n = fneg float %x
  %r = fdiv float %n, %y
  ret float %r
}

; refuted: The select keeps the sign of -0.0.
define half @src_select_abs_wrong(half %x) {
  %c = fcmp olt half %x, 0.0
  %n = fneg half %x
  %r = select nnan i1 %c, half %n, half %x
  ret half %r
}
define half @tgt_select_abs_wrong(half %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}

; proved: With `nsz`.
define half @src_select_abs_right(half %x) {
  %c = fcmp olt half %x, 0.0
  %n = fneg half %x
  %r = select nnan nsz i1 %c, half %n, half %x
  ret half %r
}
define half @tgt_select_abs_right(half %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}

; refuted: The select gives %y if that is a NaN.
define float @src_select_minimum_wrong(float %x, float %y) {
  %c = fcmp olt float %x, %y
  %r = select nsz i1 %c, float %x, float %y
  ret float %r
}
define float @tgt_select_minimum_wrong(float %x, float %y) {
  %r = call float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}

; proved: Neither is a NaN.
define float @src_select_minimum_right(float %x, float %y) {
  %c = fcmp nnan olt float %x, %y
  %r = select nsz i1 %c, float %x, float %y
  ret float %r
}
define float @tgt_select_minimum_right(float %x, float %y) {
  %r = call nnan nsz float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}

; refuted: The opposite of an ordered comparison is unordered.
define i1 @src_invert_compare_wrong(double %x, double %y) {
  %c = fcmp olt double %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}
define i1 @tgt_invert_compare_wrong(double %x, double %y) {
  %r = fcmp oge double %x, %y
  ret i1 %r
}

; proved: Unordered.
define i1 @src_invert_compare_right(double %x, double %y) {
  %c = fcmp olt double %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}
define i1 @tgt_invert_compare_right(double %x, double %y) {
  %r = fcmp uge double %x, %y
  ret i1 %r
}

; refuted: Two equal infinities differ by a NaN.
define i1 @src_compare_difference_wrong(float %x, float %y) {
  %d = fsub float %x, %y
  %r = fcmp oeq float %d, 0.0
  ret i1 %r
}
define i1 @tgt_compare_difference_wrong(float %x, float %y) {
  %r = fcmp oeq float %x, %y
  ret i1 %r
}

; proved: Neither is infinite.
define i1 @src_compare_difference_right(float %x, float %y) {
  %d = fsub ninf float %x, %y
  %r = fcmp oeq float %d, 0.0
  ret i1 %r
}
define i1 @tgt_compare_difference_right(float %x, float %y) {
  %r = fcmp oeq float %x, %y
  ret i1 %r
}

; refuted: The mask leaves out negative infinity.
define i1 @src_class_test_wrong(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt_class_test_wrong(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 512)
  ret i1 %r
}

; proved: Both infinities.
define i1 @src_class_test_right(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}
define i1 @tgt_class_test_right(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 516)
  ret i1 %r
}

; refuted: -0.0 has its sign bit set, but is not less than zero.
define i1 @src_sign_bit_wrong(float %x) {
  %b = bitcast float %x to i32
  %r = icmp slt i32 %b, 0
  ret i1 %r
}
define i1 @tgt_sign_bit_wrong(float %x) {
  %r = fcmp olt float %x, 0.0
  ret i1 %r
}

; proved: The sign is copied to a number first.
define i1 @src_sign_bit_right(float %x) {
  %b = bitcast float %x to i32
  %r = icmp slt i32 %b, 0
  ret i1 %r
}
define i1 @tgt_sign_bit_right(float %x) {
  %s = call float @llvm.copysign.f32(float 1.0, float %x)
  %r = fcmp olt float %s, 0.0
  ret i1 %r
}

; refuted: Rounding twice is not rounding once.
define float @src_double_rounding_wrong(i64 %x) {
  %d = sitofp i64 %x to double
  %r = fptrunc double %d to float
  ret float %r
}
define float @tgt_double_rounding_wrong(i64 %x) {
  %r = sitofp i64 %x to float
  ret float %r
}

; proved: The first step is exact.
define float @src_double_rounding_right(i32 %x) {
  %d = sitofp i32 %x to double
  %r = fptrunc double %d to float
  ret float %r
}
define float @tgt_double_rounding_right(i32 %x) {
  %r = sitofp i32 %x to float
  ret float %r
}

; refuted: The constant is no half.
define half @src_narrow_sum_wrong(half %x) {
  %w = fpext half %x to float
  %s = fadd float %w, 0x3FB99999A0000000
  %r = fptrunc float %s to half
  ret half %r
}
define half @tgt_narrow_sum_wrong(half %x) {
  %r = fadd half %x, 0xH2E66
  ret half %r
}

; proved: This one is, and a float has enough digits for the sum.
define half @src_narrow_sum_right(half %x) {
  %w = fpext half %x to float
  %s = fadd float %w, 0.125
  %r = fptrunc float %s to half
  ret half %r
}
define half @tgt_narrow_sum_right(half %x) {
  %r = fadd half %x, 0.125
  ret half %r
}

; refuted: The way through an integer loses the sign of a zero.
define float @src_truncate_by_integer_wrong(float %x) {
  %i = fptosi float %x to i32
  %r = sitofp i32 %i to float
  ret float %r
}
define float @tgt_truncate_by_integer_wrong(float %x) {
  %r = call float @llvm.trunc.f32(float %x)
  ret float %r
}

; proved: Adding zero loses it too.
define float @src_truncate_by_integer_right(float %x) {
  %i = fptosi float %x to i32
  %r = sitofp i32 %i to float
  ret float %r
}
define float @tgt_truncate_by_integer_right(float %x) {
  %t = call float @llvm.trunc.f32(float %x)
  %r = fadd float %t, 0.0
  ret float %r
}

; refuted: The sum of two large integers is rounded otherwise.
define float @src_integer_sum_wrong(i32 %x, i32 %y) {
  %a = sitofp i32 %x to float
  %b = sitofp i32 %y to float
  %r = fadd float %a, %b
  ret float %r
}
define float @tgt_integer_sum_wrong(i32 %x, i32 %y) {
  %s = add i32 %x, %y
  %r = sitofp i32 %s to float
  ret float %r
}

; proved: Small ones are exact.
define float @src_integer_sum_right(i4 %x, i4 %y) {
  %a = sitofp i4 %x to float
  %b = sitofp i4 %y to float
  %r = fadd float %a, %b
  ret float %r
}
define float @tgt_integer_sum_right(i4 %x, i4 %y) {
  %a = sext i4 %x to i5
  %b = sext i4 %y to i5
  %s = add nsw i5 %a, %b
  %r = sitofp i5 %s to float
  ret float %r
}

; refuted: A fused product is not rounded.
define float @src_fuse_wrong(float %x, float %y, float %z) {
  %m = fmul float %x, %y
  %r = fadd float %m, %z
  ret float %r
}
define float @tgt_fuse_wrong(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}

; proved: `fmuladd` allows either.
define float @src_fuse_right(float %x, float %y, float %z) {
  %r = call float @llvm.fmuladd.f32(float %x, float %y, float %z)
  ret float %r
}
define float @tgt_fuse_right(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}

; refuted: The root of -0.0 is -0.0.
define float @src_root_sign_wrong(float %x) {
  %s = call nnan float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %s)
  ret float %r
}
define float @tgt_root_sign_wrong(float %x) {
  %r = call nnan float @llvm.sqrt.f32(float %x)
  ret float %r
}

; proved: The argument is not -0.0.
define float @src_root_sign_right(float nofpclass(nzero) %x) {
  %s = call nnan float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %s)
  ret float %r
}
define float @tgt_root_sign_right(float nofpclass(nzero) %x) {
  %r = call nnan float @llvm.sqrt.f32(float %x)
  ret float %r
}

; refuted: A plain conversion is poison out of range.
define i8 @src_saturating_conversion_wrong(float %x) {
  %r = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  ret i8 %r
}
define i8 @tgt_saturating_conversion_wrong(float %x) {
  %r = fptoui float %x to i8
  ret i8 %r
}

; proved: Clamped first.
define i8 @src_saturating_conversion_right(float %x) {
  %r = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  ret i8 %r
}
define i8 @tgt_saturating_conversion_right(float %x) {
  %a = call float @llvm.maxnum.f32(float %x, float 0.0)
  %b = call float @llvm.minnum.f32(float %a, float 255.0)
  %r = fptoui float %b to i8
  ret i8 %r
}

; refuted: Adding a half rounds too.
define half @src_round_by_floor_wrong(half nofpclass(nan ninf nnorm nsub nzero) %x) {
  %r = call half @llvm.round.f16(half %x)
  ret half %r
}
define half @tgt_round_by_floor_wrong(half nofpclass(nan ninf nnorm nsub nzero) %x) {
  %a = fadd half %x, 0.5
  %r = call half @llvm.floor.f16(half %a)
  ret half %r
}

; proved: Rounding down a positive number truncates it.
define half @src_round_by_floor_right(half nofpclass(nan ninf nnorm nsub nzero) %x) {
  %r = call half @llvm.floor.f16(half %x)
  ret half %r
}
define half @tgt_round_by_floor_right(half nofpclass(nan ninf nnorm nsub nzero) %x) {
  %r = call half @llvm.trunc.f16(half %x)
  ret half %r
}

; refuted: The first step can overflow.
define half @src_scale_twice_wrong(half %x) {
  %a = call half @llvm.ldexp.f16.i32(half %x, i32 3)
  %r = call half @llvm.ldexp.f16.i32(half %a, i32 -3)
  ret half %r
}
define half @tgt_scale_twice_wrong(half %x) {
  ret half %x
}

; proved: One step is a product.
define half @src_scale_twice_right(half %x) {
  %r = call half @llvm.ldexp.f16.i32(half %x, i32 -3)
  ret half %r
}
define half @tgt_scale_twice_right(half %x) {
  %r = fmul half %x, 0.125
  ret half %r
}

; refuted: The sign of a zero divisor decides that of the infinity.
define float @src_divisor_zero_wrong(float %x) {
  %r = fdiv float 1.0, %x
  ret float %r
}
define float @tgt_divisor_zero_wrong(float %x) {
  %r = fdiv nsz float 1.0, %x
  ret float %r
}

; proved: Dropping a flag is right.
define float @src_divisor_zero_right(float %x) {
  %r = fdiv fast float 1.0, %x
  ret float %r
}
define float @tgt_divisor_zero_right(float %x) {
  %r = fdiv float 1.0, %x
  ret float %r
}

; refuted: Only one negation moves out of the product.
define double @src_negate_product_wrong(double %x, double %y) {
  %n = fneg double %x
  %r = fmul double %n, %y
  ret double %r
}
define double @tgt_negate_product_wrong(double %x, double %y) {
  %m = fmul double %x, %y
  %r = call double @llvm.fabs.f64(double %m)
  ret double %r
}

; proved: It stays a negation.
define double @src_negate_product_right(double %x, double %y) {
  %n = fneg double %x
  %r = fmul double %n, %y
  ret double %r
}
define double @tgt_negate_product_right(double %x, double %y) {
  %m = fmul double %x, %y
  %r = fneg double %m
  ret double %r
}

; proved: Signs do not change the size of a quotient.
define double @src_absolute_quotient(double %x, double %y) {
  %a = call double @llvm.fabs.f64(double %x)
  %b = call double @llvm.fabs.f64(double %y)
  %r = fdiv double %a, %b
  ret double %r
}
define double @tgt_absolute_quotient(double %x, double %y) {
  %q = fdiv double %x, %y
  %r = call double @llvm.fabs.f64(double %q)
  ret double %r
}

; proved: Subtracting is adding the negation.
define double @src_subtract_negation(double %x, double %y) {
  %n = fneg double %y
  %r = fsub double %x, %n
  ret double %r
}
define double @tgt_subtract_negation(double %x, double %y) {
  %r = fadd double %y, %x
  ret double %r
}

; proved: Each step has the same freedom on both sides.
define <4 x float> @src_commute_chain(<4 x float> %x, <4 x float> %y, <4 x float> %z) {
  %m = fmul fast <4 x float> %x, %y
  %a = fadd fast <4 x float> %m, %z
  %r = fmul fast <4 x float> %a, %m
  ret <4 x float> %r
}
define <4 x float> @tgt_commute_chain(<4 x float> %x, <4 x float> %y, <4 x float> %z) {
  %m = fmul fast <4 x float> %y, %x
  %a = fadd fast <4 x float> %z, %m
  %r = fmul fast <4 x float> %m, %a
  ret <4 x float> %r
}

; undecided: What `reassoc` allows has no definition.
define half @src_reassociate(half %x, half %y, half %z) {
  %a = fadd reassoc nsz half %x, %y
  %r = fadd reassoc nsz half %a, %z
  ret half %r
}
define half @tgt_reassociate(half %x, half %y, half %z) {
  %a = fadd reassoc nsz half %y, %z
  %r = fadd reassoc nsz half %x, %a
  ret half %r
}

; undecided: Nor may the target take such a liberty unasked.
define float @src_add_licence(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}
define float @tgt_add_licence(float %x, float %y) {
  %r = fdiv arcp float %x, %y
  ret float %r
}

; undecided: The target may flush a subnormal sum.
define float @src_flushing(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}
define float @tgt_flushing(float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fadd float %x, %y
  ret float %r
}

; refuted: arithmetic makes no signalling NaN of its own.
define i1 @src_signalling() {
  %r = fdiv float 0.0, 0.0
  %s = call i1 @llvm.is.fpclass.f32(float %r, i32 1)
  ret i1 %s
}
define i1 @tgt_signalling() {
  ret i1 true
}

declare float @llvm.exp.f32(float)

declare float @llvm.pow.f32(float, float)

declare float @llvm.canonicalize.f32(float)

declare float @of_float(float)

; undecided: `ninf` also makes an infinite argument poison, although `exp` of `-inf` is 0.
define float @src_ninf_argument(float noundef %x) {
  %r = call float @llvm.exp.f32(float %x)
  %s = fneg ninf float %r
  ret float %s
}
define float @tgt_ninf_argument(float noundef %x) {
  %r = call ninf float @llvm.exp.f32(float %x)
  %s = fneg ninf float %r
  ret float %s
}

; refuted: A callee may give a number for a NaN.
define float @src_nnan_argument(float noundef %x) {
  %r = call float @of_float(float %x)
  %s = fneg nnan float %r
  ret float %s
}
define float @tgt_nnan_argument(float noundef %x) {
  %r = call nnan float @of_float(float %x)
  %s = fneg nnan float %r
  ret float %s
}

; undecided: With `nsz`, the power of a zero may be either infinity.
define i1 @src_nsz_argument(float noundef %x) {
  %r = call float @llvm.pow.f32(float %x, float -1.0)
  %s = fcmp olt float %r, 0.0
  ret i1 %s
}
define i1 @tgt_nsz_argument(float noundef %x) {
  %r = call nsz float @llvm.pow.f32(float %x, float -1.0)
  %s = fcmp olt float %r, 0.0
  ret i1 %s
}

; proved: It may be dropped.
define i1 @src_drop_nsz_argument(float noundef %x) {
  %r = call nsz float @llvm.pow.f32(float %x, float -1.0)
  %s = fcmp olt float %r, 0.0
  ret i1 %s
}
define i1 @tgt_drop_nsz_argument(float noundef %x) {
  %r = call float @llvm.pow.f32(float %x, float -1.0)
  %s = fcmp olt float %r, 0.0
  ret i1 %s
}

; undecided: The same holds for any callee.
define i1 @src_nsz_callee(float noundef %x) {
  %r = call float @of_float(float %x)
  %s = fcmp olt float %r, 0.0
  ret i1 %s
}
define i1 @tgt_nsz_callee(float noundef %x) {
  %r = call nsz float @of_float(float %x)
  %s = fcmp olt float %r, 0.0
  ret i1 %s
}

; undecided: `canonicalize` flushes a subnormal if the function does.
define float @src_canonical_flush() "denormal-fp-math"="preserve-sign" {
  ret float 0x36A0000000000000
}
define float @tgt_canonical_flush() "denormal-fp-math"="preserve-sign" {
  %r = call float @llvm.canonicalize.f32(float 0x36A0000000000000)
  ret float %r
}
