target triple = "armv7-unknown-linux-gnueabihf"

; fires: divide
define i32 @mean(i32 %sum, i32 %count) {
  %mean = udiv i32 %sum, %count
  ret i32 %mean
}
