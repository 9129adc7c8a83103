; Loops whose limit, times the size of an element, wraps around to the address that the counter has reached.

@format = private constant [10 x i8] c"%d %d %d\0A\00"
@words = global [3 x i32] zeroinitializer

declare i32 @printf(ptr, ...)

; These go on only while the counter equals the limit.
define void @while_equal32(ptr %a, i32 %limit) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i32 %i
  store i32 7, ptr %p
  %next = add i32 %i, 1
  %equal = icmp eq i32 %next, %limit
  br i1 %equal, label %loop, label %end
end:
  ret void
}

define void @while_equal64(ptr %a, i64 %limit) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 8, ptr %p
  %next = add i64 %i, 1
  %differs = icmp ne i64 %next, %limit
  br i1 %differs, label %end, label %loop
end:
  ret void
}

define void @show() {
  %first = load i32, ptr @words
  %second = load i32, ptr getelementptr (i32, ptr @words, i32 1)
  %third = load i32, ptr getelementptr (i32, ptr @words, i32 2)
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second, i32 %third)
  ret void
}

define i32 @main() {
  call void @while_equal32(ptr @words, i32 u0x40000001)
  call void @show()
  call void @while_equal64(ptr @words, i64 u0x4000000000000001)
  call void @show()
  call void @while_equal32(ptr @words, i32 1)
  call void @show()
  ret i32 0
}
