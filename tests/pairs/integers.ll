; refuted: The sum of the constants overflows, so `nsw` cannot stay.
define i8 @src_add_constants_wrong(i8 %x) {
  %a = add nsw i8 %x, 100
  %r = add nsw i8 %a, 100
  ret i8 %r
}
define i8 @tgt_add_constants_wrong(i8 %x) {
  %r = add nsw i8 %x, -56
  ret i8 %r
}

; proved: Without the flag.
define i8 @src_add_constants_right(i8 %x) {
  %a = add nsw i8 %x, 100
  %r = add nsw i8 %a, 100
  ret i8 %r
}
define i8 @tgt_add_constants_right(i8 %x) {
  %r = add i8 %x, -56
  ret i8 %r
}

; refuted: Multiplying by the sign bit is no signed shift.
define i32 @src_mul_to_shl_wrong(i32 %x) {
  %r = mul nsw i32 %x, -2147483648
  ret i32 %r
}
define i32 @tgt_mul_to_shl_wrong(i32 %x) {
  %r = shl nsw i32 %x, 31
  ret i32 %r
}

; proved: Without the flag.
define i32 @src_mul_to_shl_right(i32 %x) {
  %r = mul nsw i32 %x, -2147483648
  ret i32 %r
}
define i32 @tgt_mul_to_shl_right(i32 %x) {
  %r = shl i32 %x, 31
  ret i32 %r
}

; refuted: Negating the divisor 1 can divide the least integer by -1.
define i32 @src_negate_sdiv_wrong(i32 %x) {
  %q = sdiv i32 %x, 1
  %r = sub i32 0, %q
  ret i32 %r
}
define i32 @tgt_negate_sdiv_wrong(i32 %x) {
  %r = sdiv i32 %x, -1
  ret i32 %r
}

; proved: Any other divisor is safe.
define i32 @src_negate_sdiv_right(i32 %x) {
  %q = sdiv i32 %x, 7
  %r = sub i32 0, %q
  ret i32 %r
}
define i32 @tgt_negate_sdiv_right(i32 %x) {
  %r = sdiv i32 %x, -7
  ret i32 %r
}

; refuted: The remainder by a negated divisor can overflow.
define i8 @src_srem_negated_wrong(i8 %x, i8 %y) {
  %n = sub i8 0, %y
  %r = srem i8 %x, %n
  ret i8 %r
}
define i8 @tgt_srem_negated_wrong(i8 %x, i8 %y) {
  %r = srem i8 %x, %y
  ret i8 %r
}

; proved: The dividend is never the least integer.
define i8 @src_srem_negated_right(i8 noundef range(i8 -127, -128) %x, i8 %y) {
  %n = sub i8 0, %y
  %r = srem i8 %x, %n
  ret i8 %r
}
define i8 @tgt_srem_negated_right(i8 noundef range(i8 -127, -128) %x, i8 %y) {
  %r = srem i8 %x, %y
  ret i8 %r
}

; refuted: The product may wrap.
define i32 @src_cancel_division_wrong(i32 %x, i32 %y) {
  %m = mul i32 %x, %y
  %r = udiv i32 %m, %y
  ret i32 %r
}
define i32 @tgt_cancel_division_wrong(i32 %x, i32 %y) {
  ret i32 %x
}

; proved: It does not wrap.
define i8 @src_cancel_division_right(i8 %x, i8 %y) {
  %m = mul nuw i8 %x, %y
  %r = udiv i8 %m, %y
  ret i8 %r
}
define i8 @tgt_cancel_division_right(i8 %x, i8 %y) {
  ret i8 %x
}

; refuted: The reciprocal is rounded the wrong way.
define i16 @src_reciprocal_wrong(i16 %x) {
  %r = udiv i16 %x, 10
  ret i16 %r
}
define i16 @tgt_reciprocal_wrong(i16 %x) {
  %w = zext i16 %x to i32
  %m = mul i32 %w, 52428
  %s = lshr i32 %m, 19
  %r = trunc i32 %s to i16
  ret i16 %r
}

; proved: Rounded up.
define i16 @src_reciprocal_right(i16 %x) {
  %r = udiv i16 %x, 10
  ret i16 %r
}
define i16 @tgt_reciprocal_right(i16 %x) {
  %w = zext i16 %x to i32
  %m = mul i32 %w, 52429
  %s = lshr i32 %m, 19
  %r = trunc i32 %s to i16
  ret i16 %r
}

; refuted: The test for a multiple of 3 is off by one.
define i1 @src_divisible_wrong(i16 %x) {
  %m = urem i16 %x, 3
  %r = icmp eq i16 %m, 0
  ret i1 %r
}
define i1 @tgt_divisible_wrong(i16 %x) {
  %m = mul i16 %x, -21845
  %r = icmp ult i16 %m, 21845
  ret i1 %r
}

; proved: With the bound included.
define i1 @src_divisible_right(i16 %x) {
  %m = urem i16 %x, 3
  %r = icmp eq i16 %m, 0
  ret i1 %r
}
define i1 @tgt_divisible_right(i16 %x) {
  %m = mul i16 %x, -21845
  %r = icmp ule i16 %m, 21845
  ret i1 %r
}

; refuted: A product distributes, but its flags do not.
define i64 @src_distribute_wrong(i64 %x, i64 %y, i64 %z) {
  %a = mul nsw i64 %x, %y
  %b = mul nsw i64 %x, %z
  %r = add nsw i64 %a, %b
  ret i64 %r
}
define i64 @tgt_distribute_wrong(i64 %x, i64 %y, i64 %z) {
  %s = add nsw i64 %y, %z
  %r = mul nsw i64 %x, %s
  ret i64 %r
}

; proved: Without flags.
define i64 @src_distribute_right(i64 %x, i64 %y, i64 %z) {
  %a = mul nsw i64 %x, %y
  %b = mul nsw i64 %x, %z
  %r = add nsw i64 %a, %b
  ret i64 %r
}
define i64 @tgt_distribute_right(i64 %x, i64 %y, i64 %z) {
  %s = add i64 %y, %z
  %r = mul i64 %x, %s
  ret i64 %r
}

; refuted: A remainder takes the sign of the dividend.
define i32 @src_remainder_by_hand_wrong(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %m = mul i32 %q, %y
  %r = sub i32 %x, %m
  ret i32 %r
}
define i32 @tgt_remainder_by_hand_wrong(i32 %x, i32 %y) {
  %r = urem i32 %x, %y
  ret i32 %r
}

; proved: The signed remainder.
define i32 @src_remainder_by_hand_right(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %m = mul i32 %q, %y
  %r = sub i32 %x, %m
  ret i32 %r
}
define i32 @tgt_remainder_by_hand_right(i32 %x, i32 %y) {
  %r = srem i32 %x, %y
  ret i32 %r
}

; refuted: The divisor is a power of two only if a single bit is shifted.
define i32 @src_urem_power_wrong(i32 %x, i32 %n) {
  %d = shl i32 3, %n
  %r = urem i32 %x, %d
  ret i32 %r
}
define i32 @tgt_urem_power_wrong(i32 %x, i32 %n) {
  %d = shl i32 3, %n
  %m = add i32 %d, -1
  %r = and i32 %x, %m
  ret i32 %r
}

; proved: One bit.
define i32 @src_urem_power_right(i32 %x, i32 %n) {
  %d = shl i32 1, %n
  %r = urem i32 %x, %d
  ret i32 %r
}
define i32 @tgt_urem_power_right(i32 %x, i32 %n) {
  %d = shl i32 1, %n
  %m = add i32 %d, -1
  %r = and i32 %x, %m
  ret i32 %r
}

; refuted: A select does not see poison in the arm that it skips.
define i1 @src_logical_and_wrong(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_logical_and_wrong(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

; proved: Frozen.
define i1 @src_logical_and_right(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_logical_and_right(i1 %a, i1 %b) {
  %f = freeze i1 %b
  %r = and i1 %a, %f
  ret i1 %r
}

; refuted: With an amount of 0 the source ignores poison in %y.
define i32 @src_guarded_funnel_wrong(i32 %x, i32 %y, i32 %n) {
  %z = icmp eq i32 %n, 0
  %m = sub i32 32, %n
  %a = shl i32 %x, %n
  %b = lshr i32 %y, %m
  %o = or i32 %a, %b
  %r = select i1 %z, i32 %x, i32 %o
  ret i32 %r
}
define i32 @tgt_guarded_funnel_wrong(i32 %x, i32 %y, i32 %n) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 %n)
  ret i32 %r
}

; proved: Frozen.
define i32 @src_guarded_funnel_right(i32 %x, i32 %y, i32 %n) {
  %z = icmp eq i32 %n, 0
  %m = sub i32 32, %n
  %a = shl i32 %x, %n
  %b = lshr i32 %y, %m
  %o = or i32 %a, %b
  %r = select i1 %z, i32 %x, i32 %o
  ret i32 %r
}
define i32 @tgt_guarded_funnel_right(i32 %x, i32 %y, i32 %n) {
  %f = freeze i32 %y
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %f, i32 %n)
  ret i32 %r
}

; refuted: The count at zero is used now.
define i64 @src_guarded_cttz_wrong(i64 %x) {
  %z = icmp eq i64 %x, 0
  %c = call i64 @llvm.cttz.i64(i64 %x, i1 true)
  %r = select i1 %z, i64 64, i64 %c
  ret i64 %r
}
define i64 @tgt_guarded_cttz_wrong(i64 %x) {
  %r = call i64 @llvm.cttz.i64(i64 %x, i1 true)
  ret i64 %r
}

; proved: Defined at zero.
define i64 @src_guarded_cttz_right(i64 %x) {
  %z = icmp eq i64 %x, 0
  %c = call i64 @llvm.cttz.i64(i64 %x, i1 true)
  %r = select i1 %z, i64 64, i64 %c
  ret i64 %r
}
define i64 @tgt_guarded_cttz_right(i64 %x) {
  %r = call i64 @llvm.cttz.i64(i64 %x, i1 false)
  ret i64 %r
}

; refuted: Zero has no bit set.
define i1 @src_power_of_two_wrong(i32 %x) {
  %c = call i32 @llvm.ctpop.i32(i32 %x)
  %r = icmp eq i32 %c, 1
  ret i1 %r
}
define i1 @tgt_power_of_two_wrong(i32 %x) {
  %m = add i32 %x, -1
  %a = and i32 %x, %m
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

; proved: This test fails at zero.
define i1 @src_power_of_two_right(i32 noundef %x) {
  %c = call i32 @llvm.ctpop.i32(i32 %x)
  %r = icmp eq i32 %c, 1
  ret i1 %r
}
define i1 @tgt_power_of_two_right(i32 %x) {
  %m = add i32 %x, -1
  %a = xor i32 %x, %m
  %r = icmp ugt i32 %a, %m
  ret i1 %r
}

; refuted: The operands overlap once the mask is gone.
define i16 @src_disjoint_wrong(i16 %x, i16 %y) {
  %a = and i16 %x, 255
  %b = shl i16 %y, 7
  %r = add i16 %a, %b
  ret i16 %r
}
define i16 @tgt_disjoint_wrong(i16 %x, i16 %y) {
  %a = and i16 %x, 255
  %b = shl i16 %y, 7
  %r = or disjoint i16 %a, %b
  ret i16 %r
}

; proved: They do not overlap.
define i16 @src_disjoint_right(i16 %x, i16 %y) {
  %a = and i16 %x, 255
  %b = shl i16 %y, 8
  %r = add i16 %a, %b
  ret i16 %r
}
define i16 @tgt_disjoint_right(i16 %x, i16 %y) {
  %a = and i16 %x, 255
  %b = shl i16 %y, 8
  %r = or disjoint i16 %a, %b
  ret i16 %r
}

; refuted: A truncation that keeps the sign may change the unsigned value.
define i1 @src_trunc_flags_wrong(i16 %x) {
  %t = trunc nsw i16 %x to i8
  %r = icmp ult i8 %t, -56
  ret i1 %r
}
define i1 @tgt_trunc_flags_wrong(i16 %x) {
  %r = icmp ult i16 %x, 200
  ret i1 %r
}

; proved: The constant is extended with its sign.
define i1 @src_trunc_flags_right(i16 %x) {
  %t = trunc nsw i16 %x to i8
  %r = icmp ult i8 %t, -56
  ret i1 %r
}
define i1 @tgt_trunc_flags_right(i16 %x) {
  %r = icmp ult i16 %x, -56
  ret i1 %r
}

; refuted: The operands of the comparison are signed.
define i2 @src_three_way_wrong(i33 %x, i33 %y) {
  %l = icmp slt i33 %x, %y
  %g = icmp sgt i33 %x, %y
  %z = zext i1 %g to i2
  %r = select i1 %l, i2 -1, i2 %z
  ret i2 %r
}
define i2 @tgt_three_way_wrong(i33 %x, i33 %y) {
  %r = call i2 @llvm.ucmp.i2.i33(i33 %x, i33 %y)
  ret i2 %r
}

; proved: Signed.
define i2 @src_three_way_right(i33 %x, i33 %y) {
  %l = icmp slt i33 %x, %y
  %g = icmp sgt i33 %x, %y
  %z = zext i1 %g to i2
  %r = select i1 %l, i2 -1, i2 %z
  ret i2 %r
}
define i2 @tgt_three_way_right(i33 %x, i33 %y) {
  %r = call i2 @llvm.scmp.i2.i33(i33 %x, i33 %y)
  ret i2 %r
}

; refuted: The clamp is one too wide.
define i8 @src_saturate_wrong(i8 %x, i8 %y) {
  %a = sext i8 %x to i16
  %b = sext i8 %y to i16
  %s = add i16 %a, %b
  %l = call i16 @llvm.smin.i16(i16 %s, i16 128)
  %m = call i16 @llvm.smax.i16(i16 %l, i16 -128)
  %r = trunc i16 %m to i8
  ret i8 %r
}
define i8 @tgt_saturate_wrong(i8 %x, i8 %y) {
  %r = call i8 @llvm.sadd.sat.i8(i8 %x, i8 %y)
  ret i8 %r
}

; proved: A difference from the maximum saturates.
define i8 @src_saturate_right(i8 %x, i8 %y) {
  %m = call i8 @llvm.umax.i8(i8 %x, i8 %y)
  %r = sub i8 %m, %y
  ret i8 %r
}
define i8 @tgt_saturate_right(i8 %x, i8 %y) {
  %r = call i8 @llvm.usub.sat.i8(i8 %x, i8 %y)
  ret i8 %r
}

; refuted: A shift moves through a byte swap only by whole bytes.
define i128 @src_swap_shift_wrong(i128 %x) {
  %s = shl i128 %x, 4
  %r = call i128 @llvm.bswap.i128(i128 %s)
  ret i128 %r
}
define i128 @tgt_swap_shift_wrong(i128 %x) {
  %b = call i128 @llvm.bswap.i128(i128 %x)
  %r = lshr i128 %b, 4
  ret i128 %r
}

; proved: It moves through a reversal of bits.
define i128 @src_swap_shift_right(i128 %x) {
  %s = shl i128 %x, 4
  %r = call i128 @llvm.bitreverse.i128(i128 %s)
  ret i128 %r
}
define i128 @tgt_swap_shift_right(i128 %x) {
  %b = call i128 @llvm.bitreverse.i128(i128 %x)
  %r = lshr i128 %b, 4
  ret i128 %r
}

; refuted: Adding the least integer does not overflow as subtracting it does.
define { i8, i1 } @src_overflow_pair_wrong(i8 %x) {
  %r = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 -128)
  ret { i8, i1 } %r
}
define { i8, i1 } @tgt_overflow_pair_wrong(i8 %x) {
  %r = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 -128)
  ret { i8, i1 } %r
}

; proved: Both members are built by hand.
define { i8, i1 } @src_overflow_pair_right(i8 noundef %x) {
  %r = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 -128)
  ret { i8, i1 } %r
}
define { i8, i1 } @tgt_overflow_pair_right(i8 %x) {
  %v = xor i8 %x, -128
  %o = icmp sge i8 %x, 0
  %a = insertvalue { i8, i1 } poison, i8 %v, 0
  %r = insertvalue { i8, i1 } %a, i1 %o, 1
  ret { i8, i1 } %r
}

; refuted: A signed product overflows earlier.
define i1 @src_wide_overflow_wrong(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %m = mul i64 %a, %b
  %r = icmp ugt i64 %m, 4294967295
  ret i1 %r
}
define i1 @tgt_wide_overflow_wrong(i32 %x, i32 %y) {
  %p = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}

; proved: Unsigned.
define i1 @src_wide_overflow_right(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %m = mul i64 %a, %b
  %r = icmp ugt i64 %m, 4294967295
  ret i1 %r
}
define i1 @tgt_wide_overflow_right(i32 %x, i32 %y) {
  %p = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}

; refuted: A signed saturating shift stops below the sign.
define i8 @src_shift_saturates_wrong(i8 %x) {
  %r = call i8 @llvm.sshl.sat.i8(i8 %x, i8 1)
  ret i8 %r
}
define i8 @tgt_shift_saturates_wrong(i8 %x) {
  %r = call i8 @llvm.uadd.sat.i8(i8 %x, i8 %x)
  ret i8 %r
}

; proved: Signed.
define i8 @src_shift_saturates_right(i8 noundef %x) {
  %r = call i8 @llvm.sshl.sat.i8(i8 %x, i8 1)
  ret i8 %r
}
define i8 @tgt_shift_saturates_right(i8 %x) {
  %r = call i8 @llvm.sadd.sat.i8(i8 %x, i8 %x)
  ret i8 %r
}

; refuted: Only an exact division is a shift.
define i32 @src_exact_shift_wrong(i32 %x) {
  %r = sdiv i32 %x, 8
  ret i32 %r
}
define i32 @tgt_exact_shift_wrong(i32 %x) {
  %r = ashr i32 %x, 3
  ret i32 %r
}

; proved: Exact.
define i32 @src_exact_shift_right(i32 %x) {
  %r = sdiv exact i32 %x, 8
  ret i32 %r
}
define i32 @tgt_exact_shift_right(i32 %x) {
  %r = ashr exact i32 %x, 3
  ret i32 %r
}

; refuted: The target promises to give its argument, and does not.
define i8 @src_returned_wrong(i8 %x) {
  %r = and i8 %x, 127
  ret i8 %r
}
define i8 @tgt_returned_wrong(i8 returned %x) {
  %r = and i8 %x, 127
  ret i8 %r
}

; proved: It does.
define i8 @src_returned_right(i8 %x) {
  %r = and i8 %x, %x
  ret i8 %r
}
define i8 @tgt_returned_right(i8 returned %x) {
  ret i8 %x
}

; refuted: a literal is constant.
define i1 @src_manifest() {
  %r = call i1 @llvm.is.constant.i32(i32 5)
  ret i1 %r
}
define i1 @tgt_manifest() {
  ret i1 false
}
