target datalayout = "e-p:32:32"

declare void @effect()
declare void @another()
declare void @take(i8)
declare void @use(ptr)
declare void @use_two(ptr, ptr)
declare void @use_copy(ptr byval(i8))
declare void @inspect(ptr readonly captures(none))
declare i8 @peek(ptr) nounwind willreturn memory(argmem: read)
declare i8 @total(i8) nounwind willreturn speculatable memory(none)
declare void @poke(ptr) nounwind willreturn nofree memory(argmem: write)
declare i32 @puts(ptr)

define void @nothing() {
  ret void
}

; refuted: A call may not go.
define void @src_dropped() {
  call void @effect()
  ret void
}
define void @tgt_dropped() {
  ret void
}

; refuted: Nor change places with another.
define void @src_swapped() {
  call void @effect()
  call void @another()
  ret void
}
define void @tgt_swapped() {
  call void @another()
  call void @effect()
  ret void
}

; proved: Two calls on different paths are one.
define void @src_merged(i1 %c) {
  br i1 %c, label %one, label %two
one:
  call void @take(i8 1)
  ret void
two:
  call void @take(i8 2)
  ret void
}
define void @tgt_merged(i1 %c) {
  %x = select i1 %c, i8 1, i8 2
  call void @take(i8 %x)
  ret void
}

; proved: An argument may become less poisonous.
define void @src_better_argument(i8 %x) {
  %y = add nsw i8 %x, 1
  call void @take(i8 %y)
  ret void
}
define void @tgt_better_argument(i8 %x) {
  %y = add i8 %x, 1
  call void @take(i8 %y)
  ret void
}

; refuted: But not more.
define void @src_worse_argument(i8 %x) {
  %y = add i8 %x, 1
  call void @take(i8 %y)
  ret void
}
define void @tgt_worse_argument(i8 %x) {
  %y = add nsw i8 %x, 1
  call void @take(i8 %y)
  ret void
}

; refuted: A callee may write to any memory outside.
define i8 @src_past_call(ptr %p) {
  store i8 1, ptr %p
  call void @effect()
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_past_call(ptr %p) {
  store i8 1, ptr %p
  call void @effect()
  ret i8 1
}

; refuted: And read it.
define void @src_store_before_call(ptr %p) {
  store i8 1, ptr %p
  call void @effect()
  store i8 2, ptr %p
  ret void
}
define void @tgt_store_before_call(ptr %p) {
  call void @effect()
  store i8 2, ptr %p
  ret void
}

; refuted: It may never return, so a division may not come before it.
define i8 @src_hoisted(i8 noundef %x) {
  call void @effect()
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt_hoisted(i8 noundef %x) {
  %r = udiv i8 1, %x
  call void @effect()
  ret i8 %r
}

; proved: It cannot reach a slot that has not escaped.
define i8 @src_private_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @inspect(ptr %slot)
  call void @effect()
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_private_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @inspect(ptr %slot)
  call void @effect()
  ret i8 1
}

; refuted: It can reach one that an earlier callee has kept.
define i8 @src_escaped_slot() {
  %slot = alloca i8
  store i8 0, ptr %slot
  call void @use(ptr %slot)
  store i8 1, ptr %slot
  call void @effect()
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_escaped_slot() {
  %slot = alloca i8
  store i8 0, ptr %slot
  call void @use(ptr %slot)
  store i8 1, ptr %slot
  call void @effect()
  ret i8 1
}

; refuted: And one that another slot points to.
define void @src_inner_slot() {
  %inner = alloca i8
  %outer = alloca ptr
  store ptr %inner, ptr %outer
  store i8 1, ptr %inner
  call void @use(ptr %outer)
  ret void
}
define void @tgt_inner_slot() {
  %inner = alloca i8
  %outer = alloca ptr
  store ptr %inner, ptr %outer
  call void @use(ptr %outer)
  ret void
}

; undecided: What a callee returns through an empty slot refutes nothing.
define i8 @src_output_parameter() {
  %slot = alloca i8
  call void @use(ptr %slot)
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_output_parameter() {
  %slot = alloca i8
  call void @use(ptr %slot)
  ret i8 0
}

; proved: Slots correspond by their use, not by their names.
define void @src_renamed_slots() {
  %a = alloca i8
  %b = alloca i8
  store i8 1, ptr %a
  call void @use_two(ptr %a, ptr %b)
  ret void
}
define void @tgt_renamed_slots() {
  %a = alloca i8
  %b = alloca i8
  store i8 1, ptr %b
  call void @use_two(ptr %b, ptr %a)
  ret void
}

; proved: Only the bytes of a `byval` argument matter.
define void @src_copied_argument(ptr %p) {
  %slot = alloca i8
  call void @llvm.memcpy.p0.p0.i32(ptr %slot, ptr %p, i32 1, i1 false)
  call void @use_copy(ptr byval(i8) %slot)
  ret void
}
define void @tgt_copied_argument(ptr %p) {
  call void @use_copy(ptr byval(i8) %p)
  ret void
}

; proved: A call that only reads gives the same again.
define i8 @src_read_twice(ptr noundef %p) {
  %a = call i8 @peek(ptr %p)
  %b = call i8 @peek(ptr %p)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_read_twice(ptr noundef %p) {
  ret i8 0
}

; refuted: But not after a store.
define i8 @src_read_around_store(ptr noundef %p) {
  %a = call i8 @peek(ptr %p)
  store i8 1, ptr %p
  %b = call i8 @peek(ptr %p)
  ret i8 %b
}
define i8 @tgt_read_around_store(ptr noundef %p) {
  %a = call i8 @peek(ptr %p)
  store i8 1, ptr %p
  ret i8 %a
}

; refuted: It may be undefined.
define void @src_new_read(ptr noundef %p) {
  ret void
}
define void @tgt_new_read(ptr noundef %p) {
  %r = call i8 @peek(ptr %p)
  ret void
}

; proved: Unless it is `speculatable`.
define i8 @src_speculated(i1 %c, i8 noundef %x) {
  br i1 %c, label %yes, label %no
yes:
  %r = call i8 @total(i8 %x)
  ret i8 %r
no:
  ret i8 0
}
define i8 @tgt_speculated(i1 %c, i8 noundef %x) {
  %y = call i8 @total(i8 %x)
  %r = select i1 %c, i8 %y, i8 0
  ret i8 %r
}

; refuted: A callee that only writes may also leave a byte as it is.
define void @src_store_before_write(ptr %p) {
  store i8 1, ptr %p
  call void @poke(ptr %p)
  ret void
}
define void @tgt_store_before_write(ptr %p) {
  call void @poke(ptr %p)
  ret void
}

; proved: A promise may be dropped.
define i8 @src_dropped_promise(ptr %p) {
  call void @effect() nounwind memory(inaccessiblemem: readwrite)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_dropped_promise(ptr %p) {
  call void @effect()
  %r = load i8, ptr %p
  ret i8 %r
}

; refuted: But not added.
define void @src_new_promise(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_new_promise(ptr %p) {
  call void @use(ptr captures(none) %p)
  ret void
}

; refuted: Not to the caller either.
define void @src_new_nounwind() {
  call void @effect()
  ret void
}
define void @tgt_new_nounwind() nounwind {
  call void @effect()
  ret void
}

; undecided: The model does not know what this one promises.
define void @src_new_nosync() {
  call void @effect()
  ret void
}
define void @tgt_new_nosync() {
  call void @effect() nosync
  ret void
}

; undecided: It does not look into a callee.
define void @src_inlined() {
  call void @nothing()
  ret void
}
define void @tgt_inlined() {
  ret void
}

; undecided: Nor does it know most of the C library.
define i32 @src_library(ptr %p) {
  %r = call i32 @puts(ptr %p)
  ret i32 %r
}
define i32 @tgt_library(ptr %p) {
  ret i32 0
}

; proved: A sine is some function of its argument.
define float @src_sine(float noundef %x) {
  %a = call float @llvm.sin.f32(float %x)
  %b = call float @llvm.sin.f32(float %x)
  ret float %b
}
define float @tgt_sine(float noundef %x) {
  %a = call float @llvm.sin.f32(float %x)
  ret float %a
}

; undecided: Only a function can be `speculatable`, not one call of it.
define void @src_speculatable_call(ptr %p) {
  ret void
}
define void @tgt_speculatable_call(ptr %p) {
  %r = call i8 @peek(ptr %p) speculatable
  ret void
}
