; target: ../../targets/short-products
; Without an instruction for it, the upper half of a product is put together from four short ones.

define i128 @unsigned_product(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}

define i64 @unsigned_quotient(i64 %a) {
  %r = udiv i64 %a, 10
  ret i64 %r
}

define i128 @signed_product(i64 %a, i64 %b) {
  %x = sext i64 %a to i128
  %y = sext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}

define i64 @signed_quotient(i64 %a) {
  %r = sdiv i64 %a, 10
  ret i64 %r
}
