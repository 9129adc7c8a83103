; A feature is taken from `target-features`, under the name that it has there.

define i32 @quotient(i32 %a, i32 %b) #0 {
  %q = sdiv i32 %a, %b
  ret i32 %q
}

define i32 @both(i32 %a, i32 %b) #0 {
  %q = udiv i32 %a, %b
  %r = urem i32 %a, %b
  %sum = add i32 %q, %r
  ret i32 %sum
}

attributes #0 = { "target-features"="+hwdiv-arm,-neon" }
