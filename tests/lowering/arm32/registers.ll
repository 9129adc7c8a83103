; Pairs and lists, every single and quad register, and what rustc makes of `clobber_abi`.

define void @pair(ptr %p, ptr %q) {
  %a = load i64, ptr %p, align 8
  %b = add i64 %a, 5
  store i64 %b, ptr %q, align 8
  ret void
}

define float @singles(float %a0, float %a1, float %a2, float %a3, float %a4, float %a5, float %a6, float %a7, float %a8, float %a9, float %a10, float %a11, float %a12, float %a13, float %a14, float %a15) {
  %s1 = fadd float %a0, %a1
  %s2 = fadd float %s1, %a2
  %s3 = fadd float %s2, %a3
  %s4 = fadd float %s3, %a4
  %s5 = fadd float %s4, %a5
  %s6 = fadd float %s5, %a6
  %s7 = fadd float %s6, %a7
  %s8 = fadd float %s7, %a8
  %s9 = fadd float %s8, %a9
  %s10 = fadd float %s9, %a10
  %s11 = fadd float %s10, %a11
  %s12 = fadd float %s11, %a12
  %s13 = fadd float %s12, %a13
  %s14 = fadd float %s13, %a14
  %s15 = fadd float %s14, %a15
  ret float %s15
}

define <4 x i32> @quads(<4 x i32> %a, <4 x i32> %b) {
  %r = add <4 x i32> %a, %b
  ret <4 x i32> %r
}

define void @clobbers() {
  %all = tail call { i32, i32, i32, i32, i32, i32, float, float, float, float, float, float, float, float, float, float, float, float, float, float, float, float, double, double, double, double, double, double, double, double, double, double, double, double, double, double, double, double } asm sideeffect alignstack "nop", "={r0},={r1},={r2},={r3},={r12},={lr},={s0},={s1},={s2},={s3},={s4},={s5},={s6},={s7},={s8},={s9},={s10},={s11},={s12},={s13},={s14},={s15},={d16},={d17},={d18},={d19},={d20},={d21},={d22},={d23},={d24},={d25},={d26},={d27},={d28},={d29},={d30},={d31},~{cc},~{memory}"()
  ret void
}

define void @four_words(ptr %p, ptr %q) {
  %words = load [4 x i32], ptr %p, align 4
  store [4 x i32] %words, ptr %q, align 4
  ret void
}

define void @doubles(ptr %p, ptr %q) {
  %v = load <2 x double>, ptr %p, align 8
  %w = fadd <2 x double> %v, %v
  store <2 x double> %w, ptr %q, align 8
  ret void
}

define double @lane(<4 x i32> %v) {
  %word = extractelement <4 x i32> %v, i32 3
  %r = sitofp i32 %word to double
  ret double %r
}

define i64 @volatile_pair(ptr %p) {
  %low = load volatile i32, ptr %p
  %q = getelementptr i8, ptr %p, i32 4
  %high = load volatile i32, ptr %q
  %r = sub i32 %low, %high
  %wide = zext i32 %r to i64
  ret i64 %wide
}

define void @pairs_beside_base(ptr %p, ptr %q) {
  %below = getelementptr i8, ptr %p, i32 -4
  %a = load i64, ptr %below, align 4
  %far = getelementptr i8, ptr %q, i32 40
  store i64 %a, ptr %far, align 4
  %b = load i64, ptr %p, align 4
  %above = getelementptr i8, ptr %p, i32 16
  %c = load i64, ptr %above, align 4
  %d = add i64 %b, %c
  %near = getelementptr i8, ptr %q, i32 -4
  store i64 %d, ptr %near, align 4
  ret void
}

define [4 x float] @load_singles(ptr %p) {
  %all = load [4 x float], ptr %p, align 4
  ret [4 x float] %all
}

define void @store_singles(ptr %p, [4 x float] %all) {
  store [4 x float] %all, ptr %p, align 4
  ret void
}

; The stack pointer cannot be moved into the order of a list.
define void @pinned_value(ptr %p, i32 %x) {
  %slot = alloca i32
  store ptr %slot, ptr %p, align 4
  %q = getelementptr i8, ptr %p, i32 4
  store i32 %x, ptr %q, align 4
  ret void
}

; The table's second register is loaded first, and leaves the other a place that needs no saving.
define <16 x i8> @reversed_table(ptr %p, ptr %q) {
  %a = load volatile <16 x i8>, ptr %p
  %b = load volatile <16 x i8>, ptr %q
  %r = shufflevector <16 x i8> %a, <16 x i8> %b, <16 x i32> <i32 19, i32 2, i32 30, i32 7, i32 7, i32 21, i32 0, i32 13, i32 28, i32 5, i32 17, i32 9, i32 3, i32 26, i32 11, i32 16>
  ret <16 x i8> %r
}
