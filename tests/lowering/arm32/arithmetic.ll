; Shifted operands, immediates, multiplication and division.

define i32 @shifted_operand(i32 %a, i32 %b) {
  %s = shl i32 %b, 3
  %r = add i32 %a, %s
  ret i32 %r
}

define i32 @reversed(i32 %a) {
  %r = sub i32 100, %a
  ret i32 %r
}

define i32 @inverted_mask(i32 %a) {
  %r = and i32 %a, -256
  ret i32 %r
}

define i32 @large_constant() {
  ret i32 305419896
}

define i32 @bit_field(i32 %a) {
  %s = lshr i32 %a, 5
  %r = and i32 %s, 1023
  ret i32 %r
}

define i32 @multiply_add(i32 %a, i32 %b, i32 %c) {
  %p = mul i32 %a, %b
  %r = add i32 %c, %p
  ret i32 %r
}

define i32 @divide_by_ten(i32 %a) {
  %r = udiv i32 %a, 10
  ret i32 %r
}

define i32 @remainder(i32 %a, i32 %b) {
  %r = srem i32 %a, %b
  ret i32 %r
}

define signext i8 @narrow(i8 signext %a, i8 signext %b) {
  %r = add i8 %a, %b
  ret i8 %r
}
