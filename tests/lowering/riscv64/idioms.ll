; Patterns that `rulec synth` found a shorter way for, and rules that no derived term reaches.

; fires: shifts_word, subw
define i64 @difference(i64 %a, i64 %b) {
  %whole = sub i64 %a, %b
  %up = shl i64 %whole, 32
  %r = ashr exact i64 %up, 32
  ret i64 %r
}

; fires: mul_one_minus_pow2
define i64 @scaled(i64 %a) {
  %r = mul i64 %a, -255
  ret i64 %r
}

; fires: twice[f64]
define double @twice(double %a) {
  %r = fmul double %a, 2.0
  ret double %r
}

; fires: srlw_extended[known]
define signext i32 @shifted(i64 %a, i64 %n) {
  %wide = lshr i64 %a, 32
  %amount = and i64 %n, 15
  %down = lshr i64 %wide, %amount
  %r = trunc i64 %down to i32
  ret i32 %r
}
