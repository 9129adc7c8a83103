target datalayout = "e-p:32:32"

@counter = global i32 0
@other = global i32 0
@squares = constant [4 x i8] c"\00\01\04\09"
@replaceable = weak constant i8 7

declare ptr @malloc(i32)
declare ptr @calloc(i32, i32)
declare void @free(ptr)
declare i32 @memcmp(ptr, ptr, i32)

; refuted: The second store may hit the same place.
define i8 @src_past_store(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_past_store(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; proved: Unless one pointer is `noalias`.
define i8 @src_past_store_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_past_store_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; refuted: The target may not add that.
define void @src_new_noalias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_new_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

; proved: Two globals lie apart, and their initializers say nothing about a later call.
define i32 @src_two_globals() {
  %old = load i32, ptr @counter
  store i32 1, ptr @other
  %new = load i32, ptr @counter
  %r = sub i32 %new, %old
  ret i32 %r
}
define i32 @tgt_two_globals() {
  store i32 1, ptr @other
  ret i32 0
}

; refuted: A variable need not hold its initializer.
define i32 @src_initializer() {
  %r = load i32, ptr @counter
  ret i32 %r
}
define i32 @tgt_initializer() {
  ret i32 0
}

; proved: A constant does, also at an index that is not known.
define i8 @src_table(i8 noundef %i) {
  %at = getelementptr inbounds i8, ptr @squares, i8 %i
  %r = load i8, ptr %at
  ret i8 %r
}
define i8 @tgt_table(i8 noundef %i) {
  %r = mul i8 %i, %i
  ret i8 %r
}

; refuted: One entry is not the double of its index.
define i8 @src_table_wrong(i8 noundef %i) {
  %at = getelementptr inbounds i8, ptr @squares, i8 %i
  %r = load i8, ptr %at
  ret i8 %r
}
define i8 @tgt_table_wrong(i8 noundef %i) {
  %r = shl i8 %i, 1
  ret i8 %r
}

; refuted: The linker may take another definition.
define i8 @src_weak() {
  %r = load i8, ptr @replaceable
  ret i8 %r
}
define i8 @tgt_weak() {
  ret i8 7
}

; proved: Two halves are one store, the low one first.
define void @src_merged_stores(ptr %p) {
  %high = getelementptr i8, ptr %p, i32 1
  store i8 1, ptr %high
  store i8 2, ptr %p
  ret void
}
define void @tgt_merged_stores(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}

; refuted: The wider store needs more alignment.
define void @src_merged_stores_aligned(ptr %p) {
  %high = getelementptr i8, ptr %p, i32 1
  store i8 1, ptr %high
  store i8 2, ptr %p
  ret void
}
define void @tgt_merged_stores_aligned(ptr %p) {
  store i16 258, ptr %p, align 2
  ret void
}

; refuted: A poison byte spoils the wider load.
define i8 @src_widened_load(ptr dereferenceable(2) %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_widened_load(ptr dereferenceable(2) %p) {
  %wide = load i16, ptr %p, align 1
  %r = trunc i16 %wide to i8
  ret i8 %r
}

; refuted: The object may be too small for a load that nothing uses.
define void @src_new_load(ptr %p) {
  ret void
}
define void @tgt_new_load(ptr %p) {
  %r = load i8, ptr %p
  ret void
}

; refuted: It may be constant, so writing back what is there is no harmless step.
define void @src_new_store(ptr %p) {
  %r = load i8, ptr %p
  ret void
}
define void @tgt_new_store(ptr %p) {
  %r = load i8, ptr %p
  store i8 %r, ptr %p
  ret void
}

; refuted: A load may see the first store.
define i8 @src_dead_store_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p
  %r = load i8, ptr %q
  store i8 2, ptr %p
  ret i8 %r
}
define i8 @tgt_dead_store_wrong(ptr %p, ptr %q) {
  %r = load i8, ptr %q
  store i8 2, ptr %p
  ret i8 %r
}

; proved: A stack slot that starts empty may be read as anything.
define i8 @src_empty_slot(i1 %c, i8 %x) {
entry:
  %slot = alloca i8
  br i1 %c, label %set, label %done
set:
  store i8 %x, ptr %slot
  br label %done
done:
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_empty_slot(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 5
  ret i8 %r
}

; refuted: But not as poison.
define i8 @src_empty_slot_poison() {
  %slot = alloca i8
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_empty_slot_poison() {
  ret i8 poison
}

; refuted: A slot may not be written after its lifetime.
define void @src_early_end() {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i8 1, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}
define void @tgt_early_end() {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  store i8 1, ptr %slot
  ret void
}

; proved: A pointer keeps its object in memory.
define i8 @src_stored_pointer(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %q = load ptr, ptr %slot
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_stored_pointer(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

; refuted: So an equal pointer cannot be stored in its place.
define void @src_stored_equal_pointer(ptr %to, ptr noundef %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  store ptr %r, ptr %to
  ret void
}
define void @tgt_stored_equal_pointer(ptr %to, ptr noundef %p, ptr noundef %q) {
  store ptr %q, ptr %to
  ret void
}

; undecided: LLVM has not settled whether an integer carries a pointer's object.
define void @src_copy_as_integer(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 1, i1 false)
  ret void
}
define void @tgt_copy_as_integer(ptr %p, ptr %q) {
  %byte = load i8, ptr %q
  store i8 %byte, ptr %p
  ret void
}

; undecided: Nor what a pointer from an integer may access.
define i8 @src_access_from_integer(i32 %a) {
  %p = inttoptr i32 %a to ptr
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_access_from_integer(i32 %a) {
  ret i8 0
}

; refuted: The two ranges of a `memmove` may overlap.
define void @src_move_to_copy(ptr %p, ptr %q, i32 %n) {
  call void @llvm.memmove.p0.p0.i32(ptr %p, ptr %q, i32 %n, i1 false)
  ret void
}
define void @tgt_move_to_copy(ptr %p, ptr %q, i32 %n) {
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 %n, i1 false)
  ret void
}

; proved: A copy of filled memory is a fill, of any length.
define void @src_copied_fill(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
  call void @llvm.memset.p0.i32(ptr %q, i8 3, i32 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 %n, i1 false)
  ret void
}
define void @tgt_copied_fill(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
  call void @llvm.memset.p0.i32(ptr %q, i8 3, i32 %n, i1 false)
  call void @llvm.memset.p0.i32(ptr %p, i8 3, i32 %n, i1 false)
  ret void
}

; refuted: The last byte of a long fill counts too.
define void @src_short_fill(ptr %p) {
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 1000, i1 false)
  ret void
}
define void @tgt_short_fill(ptr %p) {
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 999, i1 false)
  ret void
}

; proved: The caller does not see a `byval` argument.
define i8 @src_byval(ptr byval(i8) %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_byval(ptr byval(i8) %p, ptr %q) {
  store i8 2, ptr %q
  ret i8 1
}

; refuted: A parameter that is written is not `readonly`.
define void @src_new_readonly(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_new_readonly(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}

; refuted: A global is no argument.
define i32 @src_new_argmem() {
  %r = load i32, ptr @counter
  ret i32 %r
}
define i32 @tgt_new_argmem() memory(argmem: read) {
  %r = load i32, ptr @counter
  ret i32 %r
}

; proved: What is allocated, used and freed need not be.
define i8 @src_elided_allocation(i8 %x) {
  %p = call ptr @malloc(i32 1)
  store i8 %x, ptr %p
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}
define i8 @tgt_elided_allocation(i8 %x) {
  ret i8 %x
}

; refuted: Only `calloc` clears.
define ptr @src_calloc_to_malloc() {
  %p = call ptr @calloc(i32 1, i32 4)
  ret ptr %p
}
define ptr @tgt_calloc_to_malloc() {
  %p = call ptr @malloc(i32 4)
  ret ptr %p
}

; refuted: A load may not sink below `free`.
define i8 @src_use_after_free(ptr %p) {
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}
define i8 @tgt_use_after_free(ptr %p) {
  call void @free(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}

; refuted: `memcmp` compares bytes without a sign.
define i1 @src_signed_bytes(ptr %p, ptr %q) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i32 1)
  %r = icmp slt i32 %order, 0
  ret i1 %r
}
define i1 @tgt_signed_bytes(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %r = icmp slt i8 %a, %b
  ret i1 %r
}

; refuted: Each volatile access counts.
define void @src_volatile(ptr %p) {
  store volatile i8 1, ptr %p
  store volatile i8 1, ptr %p
  ret void
}
define void @tgt_volatile(ptr %p) {
  store volatile i8 1, ptr %p
  ret void
}

; undecided: The model does not know when an atomic access may go.
define void @src_atomic(ptr %p) {
  %r = load atomic i8, ptr %p acquire, align 1
  ret void
}
define void @tgt_atomic(ptr %p) {
  ret void
}

; undecided: The bits beyond an `i1` are not specified.
define i8 @src_padding(ptr %p) {
  store i1 true, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_padding(ptr %p) {
  store i1 true, ptr %p
  ret i8 1
}

; undecided: The source may put its slot anywhere.
define i1 @src_slot_address(ptr noundef %p) {
  %slot = alloca i8
  %r = icmp eq ptr %slot, %p
  ret i1 %r
}
define i1 @tgt_slot_address(ptr noundef %p) {
  ret i1 false
}

; undecided: The model does not know the types of accesses.
define i8 @src_typed(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_typed(ptr %p) {
  %r = load i8, ptr %p, !tbaa !{!{!"char", !{!"root"}}, !{!"char", !{!"root"}}, i64 0}
  ret i8 %r
}

; undecided: A test for null captures a little of the address.
define i1 @src_null_test(ptr %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt_null_test(ptr captures(none) %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; undecided: A way through memory gives all of it.
define i32 @src_punned_address(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
}
define i32 @tgt_punned_address(ptr captures(none) %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
}
