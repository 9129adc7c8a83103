; rulec opt --passes dce,openmp-opt --debugify-each
; Numbering starts again in each function, and nothing is left behind.

define i32 @first(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define void @second(i32 %x) {
  %dead = mul i32 %x, 3
  ret void
}
