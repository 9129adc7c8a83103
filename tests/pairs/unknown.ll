; refuted: The target returns what it promises not to capture.
define ptr @src_captures(ptr %p) {
  ret ptr %p
}
define ptr @tgt_captures(ptr captures(none) %p) {
  ret ptr %p
}

; proved: It is never used.
define i8 @src_captures_unused(ptr %p) {
  ret i8 0
}
define i8 @tgt_captures_unused(ptr readnone captures(none) %p) {
  ret i8 0
}

; undecided: An attribute of the result.
define ptr @src_result(ptr %p) {
  ret ptr %p
}
define noalias ptr @tgt_result(ptr %p) {
  ret ptr %p
}

; undecided: An attribute of the function.
define i8 @src_speculatable(i8 %x) {
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt_speculatable(i8 %x) speculatable {
  %r = udiv i8 1, %x
  ret i8 %r
}

; undecided: Also if both have it.
define i8 @src_both(i8 %x) "new" {
  ret i8 %x
}
define i8 @tgt_both(i8 %x) "new" {
  ret i8 %x
}

; undecided: In quotes, it is another attribute.
define i8 @src_quoted(i8 %x) {
  ret i8 %x
}
define i8 @tgt_quoted(i8 %x) "nounwind" {
  ret i8 %x
}

; undecided: Null may be an object.
define i1 @src_valid_null(ptr dereferenceable(1) %p) null_pointer_is_valid {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt_valid_null(ptr dereferenceable(1) %p) null_pointer_is_valid {
  ret i1 false
}

; proved: Hints, and promises that a function without memory keeps.
define i8 @src_hints(i8 %x) {
  ret i8 %x
}
define i8 @tgt_hints(i8 %x) noinline nounwind willreturn memory(none) uwtable "frame-pointer"="all" {
  ret i8 %x
}

; undecided: Callers rely on the extension.
define signext i8 @src_extension(i8 %x) {
  ret i8 %x
}
define zeroext i8 @tgt_extension(i8 %x) {
  ret i8 %x
}

; proved: Both are called alike.
define fastcc signext i8 @src_same_interface(i8 zeroext %x) {
  ret i8 %x
}
define fastcc signext i8 @tgt_same_interface(i8 zeroext %x) {
  ret i8 %x
}

; undecided: Another calling convention.
define i8 @src_convention(i8 %x) {
  ret i8 %x
}
define fastcc i8 @tgt_convention(i8 %x) {
  ret i8 %x
}

; undecided: An unknown one.
define ghccc i8 @src_unknown_convention(i8 %x) {
  ret i8 %x
}
define ghccc i8 @tgt_unknown_convention(i8 %x) {
  ret i8 %x
}

; undecided: Code that runs first.
define i8 @src_prologue(i8 %x) {
  ret i8 %x
}
define i8 @tgt_prologue(i8 %x) prologue i8 144 {
  ret i8 %x
}

; undecided: The convention of a call.
define i8 @src_call_convention(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_call_convention(i8 %x) {
  %r = call fastcc i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}

; undecided: An attribute of a call.
define i8 @src_call_attribute(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_call_attribute(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x) strictfp
  ret i8 %r
}

; undecided: An attribute of its argument.
define i8 @src_argument_attribute(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_argument_attribute(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 returned %x)
  ret i8 %r
}

; refuted: The call does return.
define i8 @src_call_noreturn(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_call_noreturn(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x) noreturn
  ret i8 %r
}

; undecided: An operand bundle.
define i8 @src_bundle(i8 %x) {
  ret i8 %x
}
define i8 @tgt_bundle(i8 %x) {
  call void @llvm.donothing() ["deopt"(i8 %x)]
  ret i8 %x
}

; undecided: An alignment that is no power of two.
define ptr @src_odd_alignment(ptr %p) {
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 6)]
  ret ptr %p
}
define ptr @tgt_odd_alignment(ptr %p) {
  ret ptr %p
}

; undecided: Metadata.
define i8 @src_metadata(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @tgt_metadata(i8 %x) {
  %r = add i8 %x, 1, !new !{}
  ret i8 %r
}

; undecided: Known metadata in another place.
define i8 @src_misplaced(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @tgt_misplaced(i8 %x) {
  %r = add i8 %x, 1, !noundef !{}
  ret i8 %r
}

; proved: Weights have no meaning.
define i8 @src_weights(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}
define i8 @tgt_weights(i1 %c) {
  br i1 %c, label %a, label %b, !prof !{!"branch_weights", i32 1, i32 9}
a:
  ret i8 1
b:
  ret i8 2
}

; undecided: What a pointer from an integer may access.
define ptr @src_from_integer(ptr %p) {
  ret ptr %p
}
define ptr @tgt_from_integer(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %r = inttoptr i64 %i to ptr
  ret ptr %r
}

; undecided: A side effect.
define i8 @src_side_effect(i8 %x) {
  call void @llvm.sideeffect()
  ret i8 %x
}
define i8 @tgt_side_effect(i8 %x) {
  ret i8 %x
}

; undecided: An operation that is no intrinsic.
define i8 @src_no_intrinsic(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @tgt_no_intrinsic(i8 %x) {
  %r = call i8 @llvm.add.i8(i8 %x, i8 1)
  ret i8 %r
}

; refuted: A flag counts on a call that only passes its argument on.
define float @src_flag_on_copy(float %x) {
  ret float %x
}
define float @tgt_flag_on_copy(float %x) {
  %r = call nnan float @llvm.arithmetic.fence.f32(float %x)
  ret float %r
}

; refuted: A trap does not return.
define void @src_trap_willreturn() {
  call void @llvm.trap()
  unreachable
}
define void @tgt_trap_willreturn() willreturn {
  call void @llvm.trap()
  unreachable
}

; undecided: It counts as a write.
define void @src_trap_memory() {
  call void @llvm.trap()
  unreachable
}
define void @tgt_trap_memory() memory(none) {
  call void @llvm.trap()
  unreachable
}

; refuted: Another kind of trap.
define void @src_trap_kind() {
  call void @llvm.ubsantrap(i8 1)
  unreachable
}
define void @tgt_trap_kind() {
  call void @llvm.ubsantrap(i8 2)
  unreachable
}

declare i8 @llvm.add.i8(i8, i8)

declare i1 @memcmp(ptr, ptr, i64)

; undecided: No `int` has one bit, so this is not the `memcmp` of C.
define i1 @src_narrow_memcmp(ptr %p, ptr %q) {
  %r = call i1 @memcmp(ptr %p, ptr %q, i64 1)
  ret i1 %r
}
define i1 @tgt_narrow_memcmp(ptr %p, ptr %q) {
  ret i1 false
}
