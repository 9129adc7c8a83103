; rulec opt --passes peephole
; LangRef, "denormal-fp-math": under preserve-sign a subnormal input must count as zero; under dynamic nothing may be assumed.

; CHECK-LABEL: @flushed(
; CHECK-NOT: ret i1 false
; CHECK-LABEL: @dynamic(
; CHECK: fmul float

define i1 @flushed() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %c = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %c
}

define float @dynamic() "denormal-fp-math"="dynamic,dynamic" {
  %p = fmul float 0x36A0000000000000, 0x4630000000000000
  ret float %p
}
