; `undef` that the caller or a callee leaves in memory, or that a callee returns.

target datalayout = "e-p:32:32"

@table = constant [2 x i8] [i8 1, i8 2]
@gap = constant [2 x i8] [i8 1, i8 undef]

declare void @effect()
declare void @use(ptr)
declare void @number(i8)
declare i8 @get()
declare i8 @pure(i8) nounwind willreturn memory(none)
declare i8 @same(i8 returned)
declare ptr @malloc(i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

; undecided: The caller may leave `undef`.
define i8 @src_caller(ptr %p) {
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_caller(ptr %p) {
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; proved: Not if the load says so.
define i8 @src_noundef_load(ptr %p) {
  %v = load i8, ptr %p, !noundef !{}
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_noundef_load(ptr %p) {
  %v = load i8, ptr %p, !noundef !{}
  %r = add i8 %v, %v
  ret i8 %r
}

; proved: A frozen value is one value.
define i8 @src_frozen(ptr %p) {
  %u = load i8, ptr %p
  %v = freeze i8 %u
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_frozen(ptr %p) {
  %u = load i8, ptr %p
  %v = freeze i8 %u
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: A callee may leave a slot empty.
define i8 @src_empty_slot() {
  %a = alloca i8
  call void @use(ptr %a)
  %v = load i8, ptr %a
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_empty_slot() {
  %a = alloca i8
  call void @use(ptr %a)
  %v = load i8, ptr %a
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: Or an allocation.
define i8 @src_empty_heap() {
  %a = call ptr @malloc(i32 1)
  call void @use(ptr %a)
  %v = load i8, ptr %a
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_empty_heap() {
  %a = call ptr @malloc(i32 1)
  call void @use(ptr %a)
  %v = load i8, ptr %a
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: Or leave a stored argument alone.
define i8 @src_stored(ptr %p, i8 %x) {
  store i8 %x, ptr %p
  call void @effect()
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_stored(ptr %p, i8 %x) {
  store i8 %x, ptr %p
  call void @effect()
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: A copy keeps `undef`.
define i8 @src_copied(ptr %p) {
  %a = alloca i8
  call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %p, i32 1, i1 false)
  %v = load i8, ptr %a
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_copied(ptr %p) {
  %a = alloca i8
  call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %p, i32 1, i1 false)
  %v = load i8, ptr %a
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: So does arithmetic that goes through memory.
define i8 @src_computed(ptr %p) {
  %u = load i8, ptr %p
  %w = add i8 %u, 1
  store i8 %w, ptr %p
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_computed(ptr %p) {
  %u = load i8, ptr %p
  %w = add i8 %u, 1
  store i8 %w, ptr %p
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: A callee may return `undef`.
define i8 @src_result() {
  %v = call i8 @get()
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_result() {
  %v = call i8 @get()
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: So may one that only reads.
define i8 @src_pure_result() {
  %v = call i8 @pure(i8 1)
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_pure_result() {
  %v = call i8 @pure(i8 1)
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: Or one that returns its argument.
define i8 @src_returned(i8 %x) {
  %v = call i8 @same(i8 %x)
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_returned(i8 %x) {
  %v = call i8 @same(i8 %x)
  %r = add i8 %v, %v
  ret i8 %r
}

; proved: Not if the call says so.
define i8 @src_noundef_result() {
  %v = call noundef i8 @get()
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_noundef_result() {
  %v = call noundef i8 @get()
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: A byval argument is a copy of any memory.
define i8 @src_byval(ptr byval(i8) %p) {
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_byval(ptr byval(i8) %p) {
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; proved: A constant has only the `undef` that is written in it.
define i8 @src_constant(i32 noundef %i) {
  %p = getelementptr i8, ptr @table, i32 %i
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_constant(i32 noundef %i) {
  %p = getelementptr i8, ptr @table, i32 %i
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: This one has some.
define i8 @src_constant_gap(i32 noundef %i) {
  %p = getelementptr i8, ptr @gap, i32 %i
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_constant_gap(i32 noundef %i) {
  %p = getelementptr i8, ptr @gap, i32 %i
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}

; undecided: The sum is stored.
define void @src_to_memory(ptr %p) {
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  store i8 %r, ptr %p
  ret void
}
define void @tgt_to_memory(ptr %p) {
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  store i8 %r, ptr %p
  ret void
}

; undecided: The sum is passed.
define void @src_to_callee(ptr %p) {
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  call void @number(i8 %r)
  ret void
}
define void @tgt_to_callee(ptr %p) {
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  call void @number(i8 %r)
  ret void
}

; undecided: Only the target branches on `undef`.
define i8 @src_to_branch(ptr %p) {
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  %low = trunc i8 %r to i1
  br i1 %low, label %odd, label %even
odd:
  ret i8 1
even:
  ret i8 0
}
define i8 @tgt_to_branch(ptr %p) {
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  %low = trunc i8 %r to i1
  br i1 %low, label %odd, label %even
odd:
  ret i8 1
even:
  ret i8 0
}

; undecided: Two loads of one place can differ.
define i8 @src_loaded_twice(ptr %p) {
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_loaded_twice(ptr %p) {
  %v = load i8, ptr %p
  %w = load i8, ptr %p
  %r = add i8 %v, %w
  ret i8 %r
}

; proved: Fewer uses are fine.
define void @src_fewer_uses(ptr %p) {
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  store i8 %r, ptr %p
  ret void
}
define void @tgt_fewer_uses(ptr %p) {
  %v = load i8, ptr %p
  %r = shl i8 %v, 1
  store i8 %r, ptr %p
  ret void
}

; proved: So is one load for two.
define i8 @src_one_load(ptr %p) {
  %v = load i8, ptr %p
  %w = load i8, ptr %p
  %r = mul i8 %v, %w
  ret i8 %r
}
define i8 @tgt_one_load(ptr %p) {
  %v = load i8, ptr %p
  %r = mul i8 %v, %v
  ret i8 %r
}

; proved: A computed value is forwarded.
define i8 @src_forwarded(ptr %p) {
  %v = load i8, ptr %p
  %w = add nsw i8 %v, 1
  store i8 %w, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_forwarded(ptr %p) {
  %v = load i8, ptr %p
  %w = add nsw i8 %v, 1
  store i8 %w, ptr %p
  ret i8 %w
}

; undecided: An argument that may be `undef` does not hide it.
define i8 @src_beside_argument(ptr %p, i8 %unused) {
  %v = load i8, ptr %p
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @tgt_beside_argument(ptr %p, i8 %unused) {
  %v = load i8, ptr %p
  %r = add i8 %v, %v
  ret i8 %r
}
