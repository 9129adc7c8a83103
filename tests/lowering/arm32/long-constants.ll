; Each half of a long constant may be an immediate only once it is negated or complemented.

; fires: summand_negated, carried_complemented
define i64 @add_negative(i64 %a) {
  %r = add i64 %a, -4294967304
  ret i64 %r
}
