; Terms that only a chain of equalities makes shorter.
; saturate: yes

; fires: associate[add]
define i32 @sum_of_constants(i32 %a, i32 %b, i32 %c) {
  %v0 = add nsw i32 %a, 5
  %v1 = add i32 %v0, %b
  %v2 = add i32 %v1, 7
  ret i32 %v2
}

; fires: associate[mul]
define i32 @product_of_constants(i32 %a, i32 %b, i32 %c) {
  %v0 = mul i32 %a, 1001
  %v1 = mul i32 %v0, %b
  %v2 = mul i32 %v1, 77
  ret i32 %v2
}

; fires: associate[and]
define i32 @masks(i32 %a, i32 %b, i32 %c) {
  %v0 = and i32 %a, 63
  %v1 = and i32 %v0, %b
  %v2 = and i32 %v1, 60
  ret i32 %v2
}

; fires: associate[or]
define i32 @bits(i32 %a, i32 %b, i32 %c) {
  %v0 = or i32 %a, 1
  %v1 = or i32 %v0, %b
  %v2 = or i32 %v1, 8
  ret i32 %v2
}

; fires: associate[xor]
define i32 @cancelled(i32 %a, i32 %b, i32 %c) {
  %v0 = xor i32 %a, %b
  %v1 = xor i32 %v0, %c
  %v2 = xor i32 %v1, %a
  ret i32 %v2
}

; fires: distribute[add]
define i32 @factor_of_sum(i32 %a, i32 %b, i32 %c) {
  %v0 = mul nsw i32 %a, %b
  %v1 = mul nsw i32 %a, %c
  %v2 = add nsw i32 %v0, %v1
  ret i32 %v2
}

; fires: distribute[sub]
define i32 @factor_of_difference(i32 %a, i32 %b, i32 %c) {
  %v0 = mul i32 %a, %b
  %v1 = mul i32 %a, %c
  %v2 = sub i32 %v0, %v1
  ret i32 %v2
}

; fires: distribute[and_over_or]
define i32 @and_over_or(i32 %a, i32 %b, i32 %c) {
  %v0 = and i32 %a, %c
  %v1 = and i32 %b, %c
  %v2 = or i32 %v0, %v1
  ret i32 %v2
}

; fires: distribute[and_over_xor]
define i32 @and_over_xor(i32 %a, i32 %b, i32 %c) {
  %v0 = and i32 %a, %c
  %v1 = and i32 %b, %c
  %v2 = xor i32 %v0, %v1
  ret i32 %v2
}

; fires: distribute[or_over_and]
define i32 @or_over_and(i32 %a, i32 %b, i32 %c) {
  %v0 = or i32 %a, %c
  %v1 = or i32 %b, %c
  %v2 = and i32 %v0, %v1
  ret i32 %v2
}

; fires: de_morgan[or]
define i32 @neither(i32 %a, i32 %b, i32 %c) {
  %v0 = xor i32 %a, -1
  %v1 = xor i32 %b, -1
  %v2 = and i32 %v0, %v1
  %v3 = xor i32 %v2, -1
  ret i32 %v3
}

; fires: de_morgan[and]
define i32 @not_both(i32 %a, i32 %b, i32 %c) {
  %v0 = xor i32 %a, -1
  %v1 = xor i32 %b, -1
  %v2 = or i32 %v0, %v1
  %v3 = xor i32 %v2, -1
  ret i32 %v3
}

; fires: add_difference
define i32 @taken_back(i32 %a, i32 %b, i32 %c) {
  %v0 = sub i32 %a, %b
  %v1 = add i32 %v0, %c
  %v2 = sub i32 %v1, %a
  ret i32 %v2
}

; fires: subtract_sum
define i32 @sum_taken_back(i32 %a, i32 %b, i32 %c) {
  %v0 = add i32 %a, %b
  %v1 = sub i32 %v0, %c
  %v2 = sub i32 %v1, %v0
  ret i32 %v2
}

; fires: subtract_difference
define i32 @difference_of_difference(i32 %a, i32 %b, i32 %c) {
  %v0 = sub i32 %c, %a
  %v1 = sub i32 %b, %v0
  %v2 = sub i32 %a, %v1
  ret i32 %v2
}

; fires: complement
define i32 @complement(i32 %a, i32 %b, i32 %c) {
  %v0 = xor i32 %a, -1
  %v1 = add i32 %v0, %a
  ret i32 %v1
}

; fires: clear_bits[xor]
define i32 @cleared_by_xor(i32 %a, i32 %b, i32 %c) {
  %v0 = and i32 %a, %b
  %v1 = xor i32 %b, %v0
  %v2 = sub i32 %b, %v1
  ret i32 %v2
}

; fires: clear_bits[sub]
define i32 @cleared_by_sub(i32 %a, i32 %b, i32 %c) {
  %v0 = and i32 %a, %b
  %v1 = sub i32 %a, %v0
  %v2 = and i32 %v1, %b
  ret i32 %v2
}

; fires: keep_different
define i32 @kept_different(i32 %a, i32 %b, i32 %c) {
  %v0 = or i32 %a, %b
  %v1 = xor i32 %a, %b
  %v2 = and i32 %a, %v1
  %v3 = sub i32 %v0, %v2
  ret i32 %v3
}
