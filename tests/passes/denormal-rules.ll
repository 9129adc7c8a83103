; rulec opt --passes peephole
; Rules are proved for floats that keep their subnormal values. What meets no such value is still folded.

; The constant is normal as a double, and would count as zero as a float.
; CHECK-LABEL: @narrowed(
; CHECK: fcmp oeq double
define i1 @narrowed(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %wide = fpext float %x to double
  %same = fcmp oeq double %wide, 0x36A0000000000000
  ret i1 %same
}

; CHECK-LABEL: @subnormal_result(
; CHECK: fmul double
define double @subnormal_result() "denormal-fp-math"="dynamic" {
  %half = fmul double 0x0010000000000000, 0.5
  ret double %half
}

; CHECK-LABEL: @in_lanes(
; CHECK: fpext
define <2 x double> @in_lanes() "denormal-fp-math"="ieee,positive-zero" {
  %wide = fpext <2 x float> splat (float 0x36A0000000000000) to <2 x double>
  ret <2 x double> %wide
}

; CHECK-LABEL: @normal(
; CHECK-NEXT: ret float 3.0
define float @normal() "denormal-fp-math"="preserve-sign" {
  %sum = fadd float 1.0, 2.0
  ret float %sum
}

; CHECK-LABEL: @only_bits(
; CHECK-NEXT: ret float 0xB6A0000000000000
define float @only_bits() "denormal-fp-math"="preserve-sign" {
  %negated = fneg float 0x36A0000000000000
  ret float %negated
}

; CHECK-LABEL: @other_type(
; CHECK-NEXT: ret i1 false
define i1 @other_type() "denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee,ieee" {
  %zero = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %zero
}
