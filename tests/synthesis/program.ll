target triple = "armv7a-unknown-linux-gnueabihf"

define i32 @first(i32 %x) {
  %high = lshr i32 %x, 8
  %bytes = and i32 %high, 16711935
  ret i32 %bytes
}

define i32 @second(i32 %x, i32 %y) {
  %high = lshr i32 %y, 8
  %bytes = and i32 %high, 16711935
  %sum = add i32 %bytes, %x
  ret i32 %sum
}
