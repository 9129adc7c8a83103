; Blocks of any size are copied and filled with no call.

@format = private constant [10 x i8] c"%d %d %d\0A\00"
@from = internal global [70000 x i8] zeroinitializer
@to = internal global [70000 x i8] zeroinitializer

declare i32 @printf(ptr, ...)

define void @copy(i32 %size) noinline {
  call void @llvm.memcpy.inline.p0.p0.i32(ptr @to, ptr @from, i32 %size, i1 false)
  %end = getelementptr i8, ptr @to, i32 %size
  %last = getelementptr i8, ptr %end, i32 -1
  %inside = load i8, ptr %last
  %outside = load i8, ptr %end
  %a = zext i8 %inside to i32
  %b = zext i8 %outside to i32
  %literal = call i1 @llvm.is.constant.i32(i32 4)
  %c = zext i1 %literal to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret void
}

define i32 @main() {
  call void @llvm.memset.inline.p0.i32(ptr @from, i8 7, i32 5000, i1 false)
  call void @copy(i32 1)
  call void @copy(i32 5000)
  call void @copy(i32 5001)
  ret i32 0
}
