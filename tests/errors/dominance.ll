; rulec opt dominance.ll
define i32 @late(i32 %x) {
  %first = add i32 %second, 1
  %second = add i32 %x, 1
  ret i32 %first
}
