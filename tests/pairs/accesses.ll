; What a pointer may access, and how it is aligned.

target datalayout = "e-p:64:64"

@first = local_unnamed_addr global i8 0
@second = local_unnamed_addr global i8 0

declare void @take(ptr byval(i32))
declare ptr @malloc(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; undecided: The integer may be the pointer that is loaded.
define i8 @src_integer_may_alias(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  store i64 %n, ptr %p, align 8
  %r = load ptr, ptr %q
  %v = load i8, ptr %r
  ret i8 %v
}
define i8 @tgt_integer_may_alias(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  %r = load ptr, ptr %q
  store i64 %n, ptr %p, align 8
  %v = load i8, ptr %r
  ret i8 %v
}

; undecided: Or a part of it.
define i8 @src_integer_may_overlap(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  store i32 0, ptr %p
  %r = load ptr, ptr %q
  %v = load i8, ptr %r
  ret i8 %v
}
define i8 @tgt_integer_may_overlap(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  %r = load ptr, ptr %q
  store i32 0, ptr %p
  %v = load i8, ptr %r
  ret i8 %v
}

; proved: It does no harm if both load it.
define i8 @src_integer_kept(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  store i64 %n, ptr %p, align 8
  %r = load ptr, ptr %q
  %v = load i8, ptr %r
  ret i8 %v
}
define i8 @tgt_integer_kept(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
  store i64 %n, ptr %p, align 8
  store i64 %n, ptr %p, align 8
  %r = load ptr, ptr %q
  %v = load i8, ptr %r
  ret i8 %v
}

; proved: An allocation suits the types that fit into it.
define ptr @src_malloc_fits(i64 noundef %n) {
  %m = call ptr @malloc(i64 4)
  store i8 0, ptr %m, align 1
  ret ptr %m
}
define ptr @tgt_malloc_fits(i64 noundef %n) {
  %m = call ptr @malloc(i64 4)
  store i8 0, ptr %m, align 4
  ret ptr %m
}

; undecided: But perhaps no others.
define ptr @src_malloc_small(i64 noundef %n) {
  %m = call ptr @malloc(i64 4)
  store i8 0, ptr %m, align 1
  ret ptr %m
}
define ptr @tgt_malloc_small(i64 noundef %n) {
  %m = call ptr @malloc(i64 4)
  store i8 0, ptr %m, align 16
  ret ptr %m
}

; undecided: One of unknown size may be small.
define ptr @src_malloc_unknown(i64 noundef %n) {
  %m = call ptr @malloc(i64 %n)
  store i8 0, ptr %m, align 1
  ret ptr %m
}
define ptr @tgt_malloc_unknown(i64 noundef %n) {
  %m = call ptr @malloc(i64 %n)
  store i8 0, ptr %m, align 8
  ret ptr %m
}

; proved: A large one suits all types.
define ptr @src_malloc_large(i64 noundef %n) {
  %m = call ptr @malloc(i64 40)
  store i8 0, ptr %m, align 1
  ret ptr %m
}
define ptr @tgt_malloc_large(i64 noundef %n) {
  %m = call ptr @malloc(i64 40)
  store i8 0, ptr %m, align 16
  ret ptr %m
}

; refuted: But no more.
define ptr @src_malloc_beyond(i64 noundef %n) {
  %m = call ptr @malloc(i64 64)
  store i8 0, ptr %m, align 1
  ret ptr %m
}
define ptr @tgt_malloc_beyond(i64 noundef %n) {
  %m = call ptr @malloc(i64 64)
  store i8 0, ptr %m, align 32
  ret ptr %m
}

; undecided: The callee would find its copy elsewhere.
define void @src_byval_raised(ptr noundef align 16 %p) {
  call void @take(ptr byval(i32) align 4 %p)
  ret void
}
define void @tgt_byval_raised(ptr noundef align 16 %p) {
  call void @take(ptr byval(i32) align 16 %p)
  ret void
}

; undecided: The same for less alignment.
define void @src_byval_lowered(ptr noundef align 16 %p) {
  call void @take(ptr byval(i32) align 16 %p)
  ret void
}
define void @tgt_byval_lowered(ptr noundef align 16 %p) {
  call void @take(ptr byval(i32) align 4 %p)
  ret void
}

; undecided: And for none.
define void @src_byval_dropped(ptr noundef align 16 %p) {
  call void @take(ptr byval(i32) align 16 %p)
  ret void
}
define void @tgt_byval_dropped(ptr noundef align 16 %p) {
  call void @take(ptr byval(i32) %p)
  ret void
}

; proved: An unaligned pointer may stay so.
define void @src_byval_kept(ptr noundef %p) {
  call void @take(ptr byval(i32) %p)
  ret void
}
define void @tgt_byval_kept(ptr noundef %p) {
  call void @take(ptr byval(i32) %p)
  ret void
}

; undecided: Without `align`, that of the type may be assumed.
define void @src_byval_assumed(ptr noundef %p) {
  %a = alloca i32
  %v = load <4 x i8>, ptr %p, align 1
  store <4 x i8> %v, ptr %a, align 4
  call void @take(ptr byval(i32) %a)
  ret void
}
define void @tgt_byval_assumed(ptr noundef %p) {
  call void @take(ptr byval(i32) %p)
  ret void
}

; proved: `local_unnamed_addr` does not let two globals merge.
define i1 @src_local_unnamed() {
  %r = icmp eq ptr @first, @second
  ret i1 %r
}
define i1 @tgt_local_unnamed() {
  ret i1 false
}

; proved: What lies between valid accesses is valid.
define void @src_fill(ptr %p) {
start:
  br label %loop
loop:
  %i = phi i64 [0, %start], [%j, %loop]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 16
  br i1 %more, label %loop, label %end
end:
  ret void
}
define void @tgt_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 64, i1 false)
  ret void
}

; refuted: What lies beyond them is not.
define void @src_fill_beyond(ptr %p) {
start:
  br label %loop
loop:
  %i = phi i64 [0, %start], [%j, %loop]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 16
  br i1 %more, label %loop, label %end
end:
  ret void
}
define void @tgt_fill_beyond(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 65, i1 false)
  ret void
}

; refuted: A volatile load of plain memory sees the store before it.
define i32 @src_store_before_volatile(ptr noundef %p) {
  store i32 1, ptr %p
  %v = load volatile i32, ptr %p
  store i32 2, ptr %p
  ret i32 %v
}
define i32 @tgt_store_before_volatile(ptr noundef %p) {
  %v = load volatile i32, ptr %p
  store i32 2, ptr %p
  ret i32 %v
}

; proved: It does not see a store to other bytes.
define i32 @src_store_beside_volatile(ptr noundef %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %q
  %v = load volatile i32, ptr %p
  store i32 2, ptr %q
  ret i32 %v
}
define i32 @tgt_store_beside_volatile(ptr noundef %p) {
  %q = getelementptr i8, ptr %p, i64 4
  %v = load volatile i32, ptr %p
  store i32 2, ptr %q
  ret i32 %v
}

; refuted: The same holds in a stack slot.
define i32 @src_slot_before_volatile(i32 noundef %x) {
  %p = alloca i32
  store i32 %x, ptr %p
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define i32 @tgt_slot_before_volatile(i32 noundef %x) {
  %p = alloca i32
  %v = load volatile i32, ptr %p
  ret i32 %v
}
