; Blocks whose addresses are taken, although no jump to them is left once a constant condition is folded.

@format = private constant [4 x i8] c"%d\0A\00"
@labels = global [3 x ptr] [ptr blockaddress(@f, %a), ptr blockaddress(@f, %b), ptr blockaddress(@f, %c)]

declare i32 @printf(ptr, ...)

define i32 @f(i32 %x, ptr %to) noinline {
entry:
  br i1 false, label %jump, label %a
jump:
  indirectbr ptr %to, [label %a, label %b, label %c]
a:
  ret i32 %x
b:
  ret i32 2
c:
  ret i32 3
}

define i32 @main() {
  %result = call i32 @f(i32 7, ptr null)
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}
