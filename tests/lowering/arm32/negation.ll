; A difference from a negative zero is a negation. So is one from any zero, if the sign of a zero does not matter.

define float @single(float %x) {
  %r = fsub float -0.0, %x
  ret float %r
}

define <4 x float> @quad(<4 x float> %x) {
  %r = fsub <4 x float> splat (float -0.0), %x
  ret <4 x float> %r
}

define <2 x float> @pair(<2 x float> %x) {
  %r = fsub <2 x float> splat (float -0.0), %x
  ret <2 x float> %r
}

define <2 x double> @doubles(<2 x double> %x) {
  %r = fsub <2 x double> splat (double -0.0), %x
  ret <2 x double> %r
}

define double @any_zero(double %x) {
  %r = fsub nsz double 0.0, %x
  ret double %r
}

define double @positive_zero(double %x) {
  %r = fsub double 0.0, %x
  ret double %r
}

define void @in_memory(ptr %p) {
  %x = load <4 x float>, ptr %p, align 4
  %r = fsub <4 x float> splat (float -0.0), %x
  store <4 x float> %r, ptr %p, align 4
  ret void
}
