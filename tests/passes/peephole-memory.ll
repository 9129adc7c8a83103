; rulec opt --passes peephole
; Loads and stores go only if nothing between them can tell.

@first = global i32 0
@second = global i32 0
@replaceable = weak constant i32 1

declare void @anything()
declare void @looks() memory(read)

define i32 @forwarded(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  store i32 2, ptr %next
  store i32 3, ptr %p
  br i1 %c, label %side, label %join

side:
  call void @looks()
  br label %join

join:
  %three = load i32, ptr %p
  store i32 2, ptr %next
  store i32 4, ptr @first
  store i32 5, ptr @second
  %four = load i32, ptr @first
  %seven = add i32 %three, %four
  ret i32 %seven
}

define void @kept(ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  %seen = load i32, ptr %q
  store i32 %seen, ptr %p
  %byte = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %byte
  %overlapped = load i32, ptr %p
  call void @anything()
  %after_call = load i32, ptr %p
  fence acquire
  %after_fence = load i32, ptr %p
  %weak = load i32, ptr @replaceable
  br label %loop

loop:
  %in_loop = load i32, ptr %p
  store volatile i32 %overlapped, ptr %q
  store volatile i32 %after_call, ptr %q
  store volatile i32 %after_fence, ptr %q
  store volatile i32 %weak, ptr %q
  store volatile i32 %in_loop, ptr %q
  br label %loop
}
