; refuted: The other arm may be poison, which is worse than undef.
define i8 @src_select_undef_wrong(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}
define i8 @tgt_select_undef_wrong(i1 %c, i8 %x) {
  ret i8 %x
}

; proved: Frozen.
define i8 @src_select_undef_right(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}
define i8 @tgt_select_undef_right(i1 %c, i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

; refuted: Each use of undef can be another value.
define i8 @src_two_uses_wrong() {
  %r = mul i8 undef, 2
  ret i8 %r
}
define i8 @tgt_two_uses_wrong() {
  %u = xor i8 undef, 0
  %r = add i8 %u, %u
  ret i8 %r
}

; proved: Frozen, it is one.
define i8 @src_two_uses_right() {
  %r = mul i8 undef, 2
  ret i8 %r
}
define i8 @tgt_two_uses_right() {
  %u = freeze i8 undef
  %r = add i8 %u, %u
  ret i8 %r
}

; refuted: A frozen value is the same at each use.
define i32 @src_drop_freeze_wrong() {
  %r = freeze i32 undef
  ret i32 %r
}
define i32 @tgt_drop_freeze_wrong() {
  ret i32 undef
}

; proved: Any constant will do.
define i32 @src_drop_freeze_right() {
  %r = freeze i32 undef
  ret i32 %r
}
define i32 @tgt_drop_freeze_right() {
  ret i32 7
}

; refuted: Some bits are set whatever undef is.
define i32 @src_or_undef_wrong(i32 %x) {
  %r = or i32 %x, undef
  ret i32 %r
}
define i32 @tgt_or_undef_wrong(i32 %x) {
  ret i32 undef
}

; proved: All ones.
define i32 @src_or_undef_right(i32 %x) {
  %r = or i32 %x, undef
  ret i32 %r
}
define i32 @tgt_or_undef_right(i32 %x) {
  ret i32 -1
}

; refuted: Poison does not refine undef.
define i32 @src_add_undef_wrong(i32 %x) {
  %r = add i32 %x, undef
  ret i32 %r
}
define i32 @tgt_add_undef_wrong(i32 %x) {
  ret i32 poison
}

; proved: A sum with undef can be anything.
define i32 @src_add_undef_right(i32 %x) {
  %r = add i32 %x, undef
  ret i32 %r
}
define i32 @tgt_add_undef_right(i32 %x) {
  ret i32 undef
}

; refuted: Nothing is below zero.
define i1 @src_compare_undef_wrong(i8 %x) {
  %r = icmp ult i8 undef, %x
  ret i1 %r
}
define i1 @tgt_compare_undef_wrong(i8 %x) {
  ret i1 true
}

; proved: Undef can equal %x.
define i1 @src_compare_undef_right(i8 %x) {
  %r = icmp ult i8 undef, %x
  ret i1 %r
}
define i1 @tgt_compare_undef_right(i8 %x) {
  ret i1 false
}

; refuted: The addition can make poison of its own.
define i32 @src_push_freeze_wrong(i32 %x) {
  %a = add nsw i32 %x, 1
  %r = freeze i32 %a
  ret i32 %r
}
define i32 @tgt_push_freeze_wrong(i32 %x) {
  %f = freeze i32 %x
  %r = add nsw i32 %f, 1
  ret i32 %r
}

; proved: Without its flag.
define i32 @src_push_freeze_right(i32 %x) {
  %a = add nsw i32 %x, 1
  %r = freeze i32 %a
  ret i32 %r
}
define i32 @tgt_push_freeze_right(i32 %x) {
  %f = freeze i32 %x
  %r = add i32 %f, 1
  ret i32 %r
}

; refuted: Two freezes can choose differently.
define i16 @src_split_freeze_wrong(i16 %x) {
  %f = freeze i16 %x
  %r = sub i16 %f, %f
  ret i16 %r
}
define i16 @tgt_split_freeze_wrong(i16 %x) {
  %f = freeze i16 %x
  %g = freeze i16 %x
  %r = sub i16 %f, %g
  ret i16 %r
}

; proved: They may also choose alike.
define i16 @src_split_freeze_right(i16 %x) {
  %f = freeze i16 %x
  %g = freeze i16 %x
  %r = mul i16 %f, %g
  ret i16 %r
}
define i16 @tgt_split_freeze_right(i16 %x) {
  %f = freeze i16 %x
  %r = mul i16 %f, %f
  ret i16 %r
}

; refuted: The frozen comparison can be true, but no number is below zero.
define i1 @src_freeze_compare_wrong(i32 %x, i32 %y) {
  %f = freeze i32 %x
  %g = freeze i32 %y
  %r = icmp ult i32 %f, %g
  ret i1 %r
}
define i1 @tgt_freeze_compare_wrong(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = freeze i1 %c
  ret i1 %r
}

; proved: The other way round.
define i1 @src_freeze_compare_right(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = freeze i1 %c
  ret i1 %r
}
define i1 @tgt_freeze_compare_right(i32 %x, i32 %y) {
  %f = freeze i32 %x
  %g = freeze i32 %y
  %r = icmp ult i32 %f, %g
  ret i1 %r
}

; refuted: The lane was zero whatever undef was.
define <2 x i8> @src_undef_lane_wrong(<2 x i8> %x) {
  %r = and <2 x i8> %x, <i8 0, i8 undef>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_undef_lane_wrong(<2 x i8> %x) {
  ret <2 x i8> <i8 0, i8 undef>
}

; proved: Zero is one of its values.
define <2 x i8> @src_undef_lane_right(<2 x i8> %x) {
  %r = and <2 x i8> %x, <i8 0, i8 undef>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_undef_lane_right(<2 x i8> %x) {
  ret <2 x i8> zeroinitializer
}

; proved: The source can choose as the target does.
define i1 @src_same_freezes(i64 %x, i64 %y) {
  %f = freeze i64 %x
  %g = freeze i64 %y
  %q = lshr i64 %f, 3
  %r = icmp ult i64 %q, %g
  ret i1 %r
}
define i1 @tgt_same_freezes(i64 %x, i64 %y) {
  %g = freeze i64 %y
  %f = freeze i64 %x
  %q = udiv i64 %f, 8
  %r = icmp ugt i64 %g, %q
  ret i1 %r
}

; proved: Branching on undef is undefined.
define i8 @src_branch_on_undef() {
  %c = icmp eq i8 undef, 3
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}
define i8 @tgt_branch_on_undef() {
  unreachable
}

; refuted: This condition is the same for each undef.
define i8 @src_branch_on_known_bit() {
  %o = or i8 undef, 1
  %c = trunc i8 %o to i1
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}
define i8 @tgt_branch_on_known_bit() {
  ret i8 2
}

; proved: The source can choose an amount that gives poison.
define i32 @src_shift_undef(i32 %x) {
  %r = shl i32 %x, undef
  ret i32 %r
}
define i32 @tgt_shift_undef(i32 %x) {
  ret i32 poison
}

; proved: Undef can be a NaN.
define float @src_float_undef(float %x) {
  %r = fadd float %x, undef
  ret float %r
}
define float @tgt_float_undef(float %x) {
  ret float 0x7FF8000000000000
}
