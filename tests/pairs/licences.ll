; undecided: The second sum gains a licence that only the first had.
define float @src_spread(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fadd float %a, %z
  ret float %r
}
define float @tgt_spread(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fadd reassoc float %a, %z
  ret float %r
}

; undecided: The licence moves.
define float @src_move(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fadd float %a, %z
  ret float %r
}
define float @tgt_move(float %x, float %y, float %z) {
  %a = fadd float %x, %y
  %r = fadd reassoc float %a, %z
  ret float %r
}

; proved: Each keeps a part of its own.
define float @src_keep(float %x, float %y, float %z) {
  %a = fmul fast float %x, %y
  %r = fadd fast float %a, %z
  ret float %r
}
define float @tgt_keep(float %x, float %y, float %z) {
  %a = fmul contract float %y, %x
  %r = fadd contract nnan float %z, %a
  ret float %r
}

; undecided: The twin is not what the source returns.
define float @src_dead_twin(float %x, float %y, float %z) {
  %a = fdiv arcp float %x, %y
  %r = fdiv float %x, %y
  ret float %r
}
define float @tgt_dead_twin(float %x, float %y, float %z) {
  %r = fdiv arcp float %x, %y
  ret float %r
}

; undecided: One licence is not another.
define float @src_other_flag(float %x, float %y) {
  %r = fdiv afn float %x, %y
  ret float %r
}
define float @tgt_other_flag(float %x, float %y) {
  %r = fdiv arcp float %x, %y
  ret float %r
}

; undecided: A call gains one.
define float @src_call(float %x, float %y) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}
define float @tgt_call(float %x, float %y) {
  %r = call afn float @llvm.sqrt.f32(float %x)
  ret float %r
}

; undecided: The fence kept the two sums apart.
define float @src_fence(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %f = call float @llvm.arithmetic.fence.f32(float %a)
  %r = fadd reassoc float %f, %z
  ret float %r
}
define float @tgt_fence(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fadd reassoc float %a, %z
  ret float %r
}

; proved: A lane keeps the licence of its vector.
define float @src_lane(<2 x float> %x) {
  %v = fdiv arcp <2 x float> %x, splat (float 3.0)
  %r = extractelement <2 x float> %v, i32 1
  ret float %r
}
define float @tgt_lane(<2 x float> %x) {
  %l = extractelement <2 x float> %x, i32 1
  %r = fdiv arcp float %l, 3.0
  ret float %r
}

; refuted: A licence elsewhere excuses nothing.
define float @src_unrelated(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fadd float %x, %z
  ret float %r
}
define float @tgt_unrelated(float %x, float %y, float %z) {
  %a = fadd reassoc float %x, %y
  %r = fsub float %x, %z
  ret float %r
}

; undecided: The target may be less exact.
define float @src_add_fpmath(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}
define float @tgt_add_fpmath(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !{float 2.5}
  ret float %r
}

; undecided: Less exact than the source may be.
define float @src_loosen_fpmath(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !{float 1.0}
  ret float %r
}
define float @tgt_loosen_fpmath(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !{float 2.5}
  ret float %r
}

; proved: More exact.
define float @src_tighten_fpmath(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !{float 2.5}
  ret float %r
}
define float @tgt_tighten_fpmath(float %x, float %y) {
  %r = fdiv float %x, %y, !fpmath !{float 1.0}
  ret float %r
}

; undecided: The error may be within what the source allows.
define float @src_use_fpmath(float %x, float %y) {
  %r = fdiv float %x, 3.0, !fpmath !{float 2.5}
  ret float %r
}
define float @tgt_use_fpmath(float %x, float %y) {
  %r = fmul float %x, 0x3FD5555560000000
  ret float %r
}

declare float @sinf(float)

; undecided: `afn` lets a function of the C library be approximated.
define float @src_afn_call(float noundef %x) {
  %r = call float @sinf(float %x)
  ret float %r
}
define float @tgt_afn_call(float noundef %x) {
  %r = call afn float @sinf(float %x)
  ret float %r
}

; proved: The source has the same licence.
define float @src_keep_afn_call(float noundef %x) {
  %r = call afn float @sinf(float %x)
  ret float %r
}
define float @tgt_keep_afn_call(float noundef %x) {
  %r = call afn float @sinf(float %x)
  ret float %r
}

; undecided: The pointer may turn out to be that of such a function.
define float @src_afn_indirect(ptr noundef %f, float noundef %x) {
  %r = call float %f(float %x)
  ret float %r
}
define float @tgt_afn_indirect(ptr noundef %f, float noundef %x) {
  %r = call afn float %f(float %x)
  ret float %r
}

; proved: The source has the same licence.
define float @src_keep_afn_indirect(ptr noundef %f, float noundef %x) {
  %r = call afn float %f(float %x)
  ret float %r
}
define float @tgt_keep_afn_indirect(ptr noundef %f, float noundef %x) {
  %r = call afn float %f(float %x)
  ret float %r
}
