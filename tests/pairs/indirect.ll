; Ways to reach an object, or to break a promise, that the instructions of a function do not show directly.

target datalayout = "e-p:32:32"

@flag = global i8 0

declare void @effect()
declare void @use(ptr)
declare void @number(i32)
declare ptr @make()
declare ptr @pass_on(ptr) nounwind willreturn memory(none)
declare i8 @pure(i8) nounwind willreturn memory(none)
declare i8 @look() nounwind willreturn memory(read)
declare i8 @peek(ptr) nounwind willreturn memory(argmem: read)
declare void @poke(ptr) nounwind willreturn nofree memory(argmem: write)
declare void @free(ptr)
declare i32 @memcmp(ptr, ptr, i32)

; undecided: A callee writes through a pointer that was made from an integer.
define i8 @src_integer_to_writer(ptr %p) {
  %a = ptrtoint ptr %p to i32
  %q = inttoptr i32 %a to ptr
  store i8 1, ptr %p
  call void @poke(ptr %q)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_integer_to_writer(ptr %p) {
  %a = ptrtoint ptr %p to i32
  %q = inttoptr i32 %a to ptr
  store i8 1, ptr %p
  call void @poke(ptr %q)
  ret i8 1
}

; undecided: Or reads through it.
define i8 @src_integer_to_reader(ptr %p, i32 noundef %a) {
  %q = inttoptr i32 %a to ptr
  store i8 1, ptr %p
  %r = call i8 @peek(ptr %q)
  ret i8 %r
}
define i8 @tgt_integer_to_reader(ptr %p, i32 noundef %a) {
  %q = inttoptr i32 %a to ptr
  %r = call i8 @peek(ptr %q)
  store i8 1, ptr %p
  ret i8 %r
}

; undecided: Or returns it.
define i8 @src_integer_returned(i32 noundef %a) {
  %q = inttoptr i32 %a to ptr
  %r = call ptr @pass_on(ptr returned %q)
  ret i8 0
}
define i8 @tgt_integer_returned(i32 noundef %a) {
  %q = inttoptr i32 %a to ptr
  %r = call ptr @pass_on(ptr returned %q)
  ret i8 1
}

; undecided: There may be no object at its address.
define void @src_integer_dereferenceable() {
  call void @use(ptr inttoptr (i32 64 to ptr))
  ret void
}
define void @tgt_integer_dereferenceable() {
  call void @use(ptr dereferenceable(4) inttoptr (i32 64 to ptr))
  ret void
}

; undecided: So it may be out of bounds too.
define ptr @src_integer_inbounds(i32 noundef %a) {
  %b = or i32 %a, 1
  %p = inttoptr i32 %b to ptr
  %q = getelementptr nusw nuw i8, ptr %p, i32 8
  ret ptr %q
}
define ptr @tgt_integer_inbounds(i32 noundef %a) {
  %b = or i32 %a, 1
  %p = inttoptr i32 %b to ptr
  %q = getelementptr inbounds nuw i8, ptr %p, i32 8
  ret ptr %q
}

; undecided: What a callee makes of the integer is still derived from the parameter.
define void @src_integer_readonly(ptr %p) {
  %a = ptrtoint ptr %p to i32
  call void @number(i32 %a)
  ret void
}
define void @tgt_integer_readonly(ptr readonly %p) {
  %a = ptrtoint ptr %p to i32
  call void @number(i32 %a)
  ret void
}

; undecided: A load as an integer may let a slot escape, as `ptrtoint` does.
define i8 @src_punned_to_integer() {
  %slot = alloca i8
  %holder = alloca ptr
  store i8 1, ptr %slot
  store ptr %slot, ptr %holder
  %a = load i32, ptr %holder
  call void @number(i32 %a)
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_punned_to_integer() {
  %slot = alloca i8
  %holder = alloca ptr
  store i8 1, ptr %slot
  store ptr %slot, ptr %holder
  %a = load i32, ptr %holder
  call void @number(i32 %a)
  ret i8 1
}

; undecided: An integer that is loaded as a pointer may reach an object.
define i8 @src_punned_to_pointer(i32 noundef %a) {
  %slot = alloca i32
  store i32 %a, ptr %slot
  %p = load ptr, ptr %slot
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_punned_to_pointer(i32 noundef %a) {
  %slot = alloca i32
  store i32 %a, ptr %slot
  %p = load ptr, ptr %slot
  ret i8 0
}

; undecided: The result of a callee may be derived from a `noalias` parameter.
define i8 @src_returned_noalias(ptr noalias noundef %p) {
  %q = call ptr @pass_on(ptr %p)
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_returned_noalias(ptr noalias noundef %p) {
  %q = call ptr @pass_on(ptr %p)
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; undecided: And so be memory of an argument.
define void @src_returned_argmem(ptr noundef %p) memory(argmem: write) {
  %q = call ptr @pass_on(ptr %p)
  store i8 1, ptr %q
  ret void
}
define void @tgt_returned_argmem(ptr noundef %p) memory(argmem: write) {
  %q = call ptr @pass_on(ptr %p)
  store i8 2, ptr %q
  ret void
}

; undecided: The same holds for what is loaded after the parameter was given away.
define i8 @src_stored_noalias(ptr noalias %p, ptr %to) {
  store ptr %p, ptr %to
  %q = load volatile ptr, ptr %to
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_stored_noalias(ptr noalias %p, ptr %to) {
  store ptr %p, ptr %to
  %q = load volatile ptr, ptr %to
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; undecided: A callee that only writes may leave a pointer to another slot in place.
define i8 @src_left_by_writer() {
  %inner = alloca i8
  %outer = alloca ptr
  store i8 1, ptr %inner
  store ptr %inner, ptr %outer
  call void @poke(ptr captures(none) %outer)
  %q = load ptr, ptr %outer
  store i8 2, ptr %q
  %r = load i8, ptr %inner
  ret i8 %r
}
define i8 @tgt_left_by_writer() {
  %inner = alloca i8
  %outer = alloca ptr
  store i8 1, ptr %inner
  store ptr %inner, ptr %outer
  call void @poke(ptr captures(none) %outer)
  %q = load ptr, ptr %outer
  store i8 2, ptr %q
  ret i8 1
}

; refuted: A volatile load may give the pointer that was stored.
define i8 @src_volatile_pointer() {
  %inner = alloca i8
  %outer = alloca ptr
  store i8 1, ptr %inner
  store ptr %inner, ptr %outer
  %q = load volatile ptr, ptr %outer
  store i8 2, ptr %q
  %r = load i8, ptr %inner
  ret i8 %r
}
define i8 @tgt_volatile_pointer() {
  %inner = alloca i8
  %outer = alloca ptr
  store i8 1, ptr %inner
  store ptr %inner, ptr %outer
  %q = load volatile ptr, ptr %outer
  store i8 2, ptr %q
  ret i8 1
}

; undecided: A `nofree` function may free what it has allocated.
define void @src_nofree_own_object() nofree {
  %p = call ptr @make()
  %r = load i8, ptr %p
  call void @use(ptr %p)
  ret void
}
define void @tgt_nofree_own_object() nofree {
  %p = call ptr @make()
  call void @use(ptr %p)
  %r = load i8, ptr %p
  ret void
}

; proved: But not the object of an argument.
define void @src_nofree_argument(ptr %p) nofree {
  %r = load i8, ptr %p
  call void @use(ptr %p)
  ret void
}
define void @tgt_nofree_argument(ptr %p) nofree {
  call void @use(ptr %p)
  %r = load i8, ptr %p
  ret void
}

; undecided: An allocator may write to new memory, which its caller could not reach.
define ptr @src_fresh_memory() memory(inaccessiblemem: readwrite) {
  %p = call ptr @make()
  store i8 1, ptr %p
  ret ptr %p
}
define ptr @tgt_fresh_memory() memory(inaccessiblemem: readwrite) {
  %p = call ptr @make()
  store i8 2, ptr %p
  ret ptr %p
}

; undecided: What is `writeonly` may be read once it is written.
define i8 @src_read_back(ptr writeonly %p) {
  store i8 1, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_read_back(ptr writeonly %p) {
  store i8 1, ptr %p
  ret i8 2
}

; undecided: A pointer may be returned for its address alone.
define ptr @src_address_returned(ptr noundef captures(address) %p) {
  ret ptr %p
}
define ptr @tgt_address_returned(ptr noundef captures(address) %p) {
  ret ptr null
}

; undecided: To return a pointer captures its address too.
define ptr @src_address_not_captured(ptr %p) {
  ret ptr %p
}
define ptr @tgt_address_not_captured(ptr captures(provenance) %p) {
  ret ptr %p
}

; undecided: A mask shows bits of the address.
define i1 @src_address_masked(ptr noundef %p) {
  %q = call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 -4)
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_address_masked(ptr noundef captures(none) %p) {
  %q = call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 -4)
  %r = icmp eq ptr %p, %q
  ret i1 %r
}

; undecided: Objects that no longer live together may get one address.
define i1 @src_shared_place() {
  %a = alloca i8
  %b = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %r = icmp eq ptr %a, %b
  ret i1 %r
}
define i1 @tgt_shared_place() {
  %a = alloca i8
  %b = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %r = icmp eq ptr %a, %b
  ret i1 %r
}

; undecided: The caller sees the store if the callee unwinds, whichever attributes the call keeps.
define void @src_unwinding(i1 %c) {
  br i1 %c, label %one, label %two
one:
  store i8 1, ptr @flag
  call void @effect() memory(inaccessiblemem: readwrite)
  unreachable
two:
  call void @effect()
  ret void
}
define void @tgt_unwinding(i1 %c) {
  br i1 %c, label %one, label %two
one:
  call void @effect()
  unreachable
two:
  call void @effect()
  ret void
}

; refuted: The callee of a function without effects may still follow pointers between its slots.
define void @src_inner_slot() memory(none) {
  %inner = alloca i8
  %outer = alloca ptr
  store ptr %inner, ptr %outer
  call void @use(ptr %outer)
  ret void
}
define void @tgt_inner_slot() memory(none) {
  %inner = alloca i8
  %outer = alloca ptr
  store ptr %inner, ptr %outer
  call void @use(ptr %outer) memory(argmem: readwrite)
  ret void
}

; undecided: A callee can tell `undef` from a frozen value.
define i8 @src_undef_to_reader() {
  %x = freeze i8 undef
  %r = call i8 @pure(i8 %x)
  ret i8 0
}
define i8 @tgt_undef_to_reader() {
  %r = call i8 @pure(i8 undef)
  ret i8 0
}

; undecided: A `tail` call may not use a slot, even if it calls the C library.
define i32 @src_tail_library(ptr %p) {
  %slot = alloca i8
  store i8 1, ptr %slot
  %r = call i32 @memcmp(ptr %slot, ptr %p, i32 1)
  ret i32 %r
}
define i32 @tgt_tail_library(ptr %p) {
  %slot = alloca i8
  store i8 1, ptr %slot
  %r = tail call i32 @memcmp(ptr %slot, ptr %p, i32 1)
  ret i32 %r
}

; undecided: `free` breaks a `nofree` on its argument.
define void @src_nofree_free(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_nofree_free(ptr %p) {
  call void @free(ptr nofree %p)
  ret void
}

; undecided: The caller aligns the copy of a `byval` argument.
define i8 @src_byval_alignment(ptr byval(i8) align 1 %p) {
  %r = load i8, ptr %p, align 1
  ret i8 %r
}
define i8 @tgt_byval_alignment(ptr byval(i8) align 16 %p) {
  %r = load i8, ptr %p, align 16
  ret i8 %r
}

; undecided: `nofree` does not forbid `free` of a new object.
define i8 @src_nofree_own_free() nofree {
  %p = call nonnull noundef ptr @make()
  call void @free(ptr %p)
  ret i8 0
}
define i8 @tgt_nofree_own_free() nofree {
  %p = call nonnull noundef ptr @make()
  call void @free(ptr %p)
  ret i8 1
}

; undecided: A callee may read back what its caller promises only to write.
define i8 @src_read_back_by_callee() memory(write) {
  store i8 1, ptr @flag
  %r = call i8 @look()
  ret i8 %r
}
define i8 @tgt_read_back_by_callee() memory(write) {
  %r = call i8 @look()
  store i8 1, ptr @flag
  ret i8 %r
}
