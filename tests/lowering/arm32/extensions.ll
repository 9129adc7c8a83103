; An `or` of bits that do not overlap is a sum, so it can extend its operand.
target triple = "armv7a-unknown-linux-gnueabihf"

; fires: zero_extend_or[UXTAB]
define i32 @with_byte(i32 %a, i32 %x) {
  %byte = and i32 %x, 255
  %r = or disjoint i32 %a, %byte
  ret i32 %r
}

; fires: zero_extend_or[UXTAH]
define i32 @with_halfword(i32 %a, i32 %x) {
  %halfword = and i32 %x, 65535
  %r = or disjoint i32 %halfword, %a
  ret i32 %r
}
