; rulec opt --passes peephole --enable-debugify --debugify-rules --pass-remarks peephole --rules own.rules
; The records of deleted values compute them from what is left, and each lost line names its rule.

define i32 @cancelled(i32 %x, i32 %y, ptr %p) {
  %sum = add i32 %x, %y
  %back = sub i32 %sum, %y
  %wide = sext i32 %back to i64
  %element = getelementptr [4 x i16], ptr %p, i64 1, i64 %wide
  %square = mul i32 %back, %back
  %parity = and i32 %square, 1
  ret i32 %parity
}
