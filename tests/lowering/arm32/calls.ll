; Frames and the calling convention.

declare void @take(ptr)
declare i32 @print(ptr, ...)
declare void @llvm.va_start.p0(ptr)

define i32 @variadic_call(ptr %format, double %x, i32 %y) {
  %r = call i32 (ptr, ...) @print(ptr %format, double %x, i32 %y)
  ret i32 %r
}

define void @variadic(i32 %first, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  call void @take(ptr %list)
  ret void
}

define i32 @stack_argument(i32 %a, i64 %b, i32 %c) {
  ret i32 %c
}

define void @large_frame() {
  %array = alloca [70001 x i8]
  call void @take(ptr %array)
  ret void
}

define void @dynamic_frame(i32 %n) {
  %array = alloca i8, i32 %n
  call void @take(ptr %array)
  ret void
}
