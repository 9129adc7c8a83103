target triple = "riscv64-unknown-linux-gnu"

define i64 @differing(i64 %x, i64 %y) {
  %either = or i64 %x, %y
  %both = and i64 %x, %y
  %r = sub i64 %either, %both
  ret i64 %r
}

define i64 @cleared(i64 %x) {
  %down = lshr i64 %x, 4
  %up = shl i64 %down, 4
  ret i64 %up
}
