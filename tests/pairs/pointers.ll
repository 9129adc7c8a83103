target datalayout = "p:32:32"

@first = global i32 0
@second = global i32 0

; refuted: Equal addresses may belong to different objects.
define ptr @src_equal_pointers_wrong(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_equal_pointers_wrong(ptr %p, ptr %q) {
  ret ptr %q
}

; proved: Null belongs to none.
define ptr @src_equal_pointers_right(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, null
  %r = select i1 %c, ptr null, ptr %p
  ret ptr %r
}
define ptr @tgt_equal_pointers_right(ptr %p, ptr %q) {
  ret ptr %p
}

; refuted: The result has the address of %q, but is derived from %p.
define ptr @src_difference_wrong(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i32
  %b = ptrtoint ptr %q to i32
  %d = sub i32 %b, %a
  %r = getelementptr i8, ptr %p, i32 %d
  ret ptr %r
}
define ptr @tgt_difference_wrong(ptr %p, ptr %q) {
  ret ptr %q
}

; proved: Only the address is used.
define i32 @src_difference_right(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i32
  %b = ptrtoint ptr %q to i32
  %d = sub i32 %b, %a
  %g = getelementptr i8, ptr %p, i32 %d
  %r = ptrtoint ptr %g to i32
  ret i32 %r
}
define i32 @tgt_difference_right(ptr %p, ptr %q) {
  %r = ptrtoint ptr %q to i32
  ret i32 %r
}

; refuted: Only one of the steps stays in bounds.
define ptr @src_merge_inbounds_wrong(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr i8, ptr %p, i32 %i
  %r = getelementptr inbounds i8, ptr %a, i32 %j
  ret ptr %r
}
define ptr @tgt_merge_inbounds_wrong(ptr %p, i32 %i, i32 %j) {
  %s = add i32 %i, %j
  %r = getelementptr inbounds i8, ptr %p, i32 %s
  ret ptr %r
}

; proved: Both do.
define ptr @src_merge_inbounds_right(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr inbounds i8, ptr %p, i32 %i
  %r = getelementptr inbounds i8, ptr %a, i32 %j
  ret ptr %r
}
define ptr @tgt_merge_inbounds_right(ptr %p, i32 %i, i32 %j) {
  %s = add i32 %i, %j
  %r = getelementptr inbounds i8, ptr %p, i32 %s
  ret ptr %r
}

; refuted: The addresses can wrap around.
define i1 @src_compare_indexes_wrong(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr i32, ptr %p, i32 %i
  %b = getelementptr i32, ptr %p, i32 %j
  %r = icmp ult ptr %a, %b
  ret i1 %r
}
define i1 @tgt_compare_indexes_wrong(ptr %p, i32 %i, i32 %j) {
  %r = icmp slt i32 %i, %j
  ret i1 %r
}

; proved: In bounds they cannot.
define i1 @src_compare_indexes_right(ptr %p, i32 %i, i32 %j) {
  %a = getelementptr inbounds i32, ptr %p, i32 %i
  %b = getelementptr inbounds i32, ptr %p, i32 %j
  %r = icmp ult ptr %a, %b
  ret i1 %r
}
define i1 @tgt_compare_indexes_right(ptr %p, i32 %i, i32 %j) {
  %r = icmp slt i32 %i, %j
  ret i1 %r
}

; refuted: An address computation can reach null.
define i1 @src_null_test_wrong(ptr %p, i32 %i) {
  %a = getelementptr nusw i8, ptr %p, i32 %i
  %r = icmp eq ptr %a, null
  ret i1 %r
}
define i1 @tgt_null_test_wrong(ptr %p, i32 %i) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; proved: Not within an object.
define i1 @src_null_test_right(ptr %p, i32 %i) {
  %a = getelementptr inbounds i8, ptr %p, i32 %i
  %r = icmp eq ptr %a, null
  ret i1 %r
}
define i1 @tgt_null_test_right(ptr %p, i32 %i) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; refuted: The field is aligned.
define ptr @src_field_offset_wrong(ptr %p, i32 %i) {
  %r = getelementptr { i8, [4 x i32] }, ptr %p, i32 0, i32 1, i32 %i
  ret ptr %r
}
define ptr @tgt_field_offset_wrong(ptr %p, i32 %i) {
  %a = getelementptr i8, ptr %p, i32 1
  %r = getelementptr i32, ptr %a, i32 %i
  ret ptr %r
}

; proved: It starts at 4.
define ptr @src_field_offset_right(ptr %p, i32 %i) {
  %r = getelementptr { i8, [4 x i32] }, ptr %p, i32 0, i32 1, i32 %i
  ret ptr %r
}
define ptr @tgt_field_offset_right(ptr %p, i32 %i) {
  %a = getelementptr i8, ptr %p, i32 4
  %r = getelementptr i32, ptr %a, i32 %i
  ret ptr %r
}

; refuted: A negative offset wraps as an unsigned one.
define ptr @src_unsigned_offset_wrong(ptr %p, i32 %i) {
  %r = getelementptr inbounds i8, ptr %p, i32 %i
  ret ptr %r
}
define ptr @tgt_unsigned_offset_wrong(ptr %p, i32 %i) {
  %r = getelementptr inbounds nuw i8, ptr %p, i32 %i
  ret ptr %r
}

; proved: It is not negative.
define ptr @src_unsigned_offset_right(ptr %p, i32 range(i32 0, 1000) %i) {
  %r = getelementptr inbounds i8, ptr %p, i32 %i
  ret ptr %r
}
define ptr @tgt_unsigned_offset_right(ptr %p, i32 range(i32 0, 1000) %i) {
  %r = getelementptr inbounds nuw i8, ptr %p, i32 %i
  ret ptr %r
}

; refuted: The mask clears more than the alignment does.
define ptr @src_aligned_mask_wrong(ptr align 4 %p) {
  %r = call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 -8)
  ret ptr %r
}
define ptr @tgt_aligned_mask_wrong(ptr align 4 %p) {
  ret ptr %p
}

; proved: It is assumed to be aligned further.
define ptr @src_aligned_mask_right(ptr align 4 %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i32 8) ]
  %r = call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 -8)
  ret ptr %r
}
define ptr @tgt_aligned_mask_right(ptr align 4 %p) {
  ret ptr %p
}

; refuted: The end of one global can be the start of the next.
define i1 @src_past_the_end_wrong() {
  %e = getelementptr inbounds i32, ptr @first, i32 1
  %r = icmp eq ptr %e, @second
  ret i1 %r
}
define i1 @tgt_past_the_end_wrong() {
  ret i1 false
}

; proved: Their starts differ.
define i1 @src_past_the_end_right() {
  %r = icmp eq ptr @first, @second
  ret i1 %r
}
define i1 @tgt_past_the_end_right() {
  ret i1 false
}

; proved: What can be read is not null.
define i1 @src_nonnull(ptr dereferenceable(4) %p, ptr nonnull %q) {
  %a = icmp eq ptr %p, null
  %b = icmp eq ptr %q, null
  %r = or i1 %a, %b
  ret i1 %r
}
define i1 @tgt_nonnull(ptr dereferenceable(4) %p, ptr nonnull %q) {
  ret i1 false
}

; refuted: A pointer made from an integer may reach another object.
define ptr @src_round_trip(ptr %p) {
  %i = ptrtoint ptr %p to i32
  %r = inttoptr i32 %i to ptr
  ret ptr %r
}
define ptr @tgt_round_trip(ptr %p) {
  ret ptr %p
}
