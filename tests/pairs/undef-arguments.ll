; refuted: Each use of an argument can be another value.
define i8 @src_double_wrong(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_double_wrong(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; proved: Not with `noundef`.
define i8 @src_double_noundef(i8 noundef %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_double_noundef(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; proved: Nor once it is frozen.
define i8 @src_double_frozen(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_double_frozen(i8 %x) {
  %f = freeze i8 %x
  %r = add i8 %f, %f
  ret i8 %r
}

; proved: Fewer uses are right.
define i64 @src_halve(i64 %x) {
  %r = add i64 %x, %x
  ret i64 %r
}
define i64 @tgt_halve(i64 %x) {
  %r = shl i64 %x, 1
  ret i64 %r
}

; undecided: The divisor rules out `undef` itself, but not `or i8 undef, 1`.
define i8 @src_partly_undef(i8 %x) {
  %q = udiv i8 1, %x
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_partly_undef(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; refuted: Factoring is right, but multiplying out is not.
define i32 @src_distribute(i32 %x, i32 %y, i32 %z) {
  %s = add i32 %y, %z
  %r = mul i32 %x, %s
  ret i32 %r
}
define i32 @tgt_distribute(i32 %x, i32 %y, i32 %z) {
  %a = mul i32 %x, %y
  %b = mul i32 %x, %z
  %r = add i32 %a, %b
  ret i32 %r
}

; proved: Factoring.
define i32 @src_factor(i32 %x, i32 %y, i32 %z) {
  %a = mul i32 %x, %y
  %b = mul i32 %x, %z
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt_factor(i32 %x, i32 %y, i32 %z) {
  %s = add i32 %y, %z
  %r = mul i32 %x, %s
  ret i32 %r
}

; proved: The uses come in another order.
define i32 @src_reorder(i32 %x) {
  %a = lshr i32 %x, 3
  %b = mul i32 %x, 7
  %c = xor i32 %x, 9
  %s = sub i32 %a, %b
  %r = and i32 %s, %c
  ret i32 %r
}
define i32 @tgt_reorder(i32 %x) {
  %b = mul i32 %x, 7
  %c = xor i32 %x, 9
  %a = lshr i32 %x, 3
  %s = sub i32 %a, %b
  %r = and i32 %s, %c
  ret i32 %r
}

; refuted: The argument is not poison, but it can still be `undef`.
define i8 @src_drop_freeze(i8 %x) {
  %z = and i8 %x, 0
  %c = icmp eq i8 %z, 0
  call void @llvm.assume(i1 %c)
  %r = freeze i8 %x
  ret i8 %r
}
define i8 @tgt_drop_freeze(i8 %x) {
  ret i8 %x
}

; proved: A branch on it rules out both.
define i1 @src_branched_on(i1 %c) {
  br i1 %c, label %a, label %a
a:
  %r = freeze i1 %c
  ret i1 %r
}
define i1 @tgt_branched_on(i1 %c) {
  ret i1 %c
}

; refuted: The target branches on `undef`, where the source selects.
define i8 @src_select_to_branch(i1 %c) {
  %z = and i1 %c, false
  br i1 %z, label %a, label %a
a:
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt_select_to_branch(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

; refuted: One lane is enough.
define <2 x i8> @src_lane(<2 x i8> %x) {
  %r = mul <2 x i8> %x, <i8 1, i8 2>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_lane(<2 x i8> %x) {
  %h = and <2 x i8> %x, <i8 0, i8 -1>
  %r = add <2 x i8> %x, %h
  ret <2 x i8> %r
}

; proved: The lanes of a splat are uses of their own.
define <2 x i8> @src_splat(i8 %x) {
  %v = insertelement <2 x i8> poison, i8 %x, i32 0
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %r
}
define <2 x i8> @tgt_splat(i8 %x) {
  %v = insertelement <2 x i8> poison, i8 %x, i32 0
  %r = insertelement <2 x i8> %v, i8 %x, i32 1
  ret <2 x i8> %r
}

; refuted: A float can be `undef` too.
define half @src_float(half %x) {
  %r = fmul half %x, 2.0
  ret half %r
}
define half @tgt_float(half %x) {
  %r = fadd half %x, %x
  ret half %r
}

; refuted: And so can a pointer.
define i1 @src_pointer(ptr %p) {
  ret i1 true
}
define i1 @tgt_pointer(ptr %p) {
  %c = icmp eq ptr %p, %p
  %r = freeze i1 %c
  ret i1 %r
}

; proved: The sign of a zero is chosen again with each use.
define float @src_own_choice(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_own_choice(float %x) {
  ret float %x
}

; proved: Returning the argument keeps the promise, whatever it is.
define i8 @src_returned(i8 %x) {
  ret i8 %x
}
define i8 @tgt_returned(i8 returned %x) {
  ret i8 %x
}
