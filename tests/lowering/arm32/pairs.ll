; Integers of two registers.

define i64 @add(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}

define i64 @widening_multiply(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

define i64 @shift_by_constant(i64 %a) {
  %r = shl i64 %a, 5
  ret i64 %r
}

define i64 @shift(i64 %a, i64 %n) {
  %r = lshr i64 %a, %n
  ret i64 %r
}

define zeroext i1 @less(i64 %a, i64 %b) {
  %r = icmp slt i64 %a, %b
  ret i1 %r
}
