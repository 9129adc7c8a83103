; What a machine without these instructions does.
; disable-rule: bswap, smulh

; fires: bswap_few_bytes
define i32 @reversed(i32 %a) {
  %r = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %r
}

; fires: smulh_of_product
define i32 @third(i32 %a) {
  %r = sdiv i32 %a, 3
  ret i32 %r
}

declare i32 @llvm.bswap.i32(i32)
