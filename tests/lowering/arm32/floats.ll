; Arithmetic, compares and conversions in the floating-point registers.

define double @back_fill(float %a, double %b, float %c) {
  %s = fadd float %a, %c
  %w = fpext float %s to double
  %r = fmul double %w, %b
  ret double %r
}

define float @constant(float %a) {
  %r = fdiv float 1.5, %a
  ret float %r
}

define double @smaller(double %a, double %b) {
  %less = fcmp olt double %a, %b
  %r = select i1 %less, double %a, double %b
  ret double %r
}

define i32 @to_integer(double %a) {
  %r = fptosi double %a to i32
  ret i32 %r
}
