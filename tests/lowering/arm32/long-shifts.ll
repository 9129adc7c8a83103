; Shifts of 64 bits by amounts that are known to be less than 32.
target triple = "armv7a-unknown-linux-gnueabihf"

; fires: short_shl_by, funnel_from_low
define i64 @place_bits(i32 %bits, i64 %position) {
  %amount = and i64 %position, 7
  %long = zext i32 %bits to i64
  %placed = shl i64 %long, %amount
  ret i64 %placed
}

; fires: short_shift_by
define i64 @drop_bits(i64 %bits, i64 %count) {
  %amount = and i64 %count, 31
  %rest = lshr i64 %bits, %amount
  ret i64 %rest
}

; fires: compare_high_halves
define i1 @has_tag(i64 %value) {
  %tag = and i64 %value, -4294967296
  %same = icmp eq i64 %tag, 8589934592
  ret i1 %same
}
