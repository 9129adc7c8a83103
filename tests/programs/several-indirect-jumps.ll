; Each jump passes its own values to the phis, although the first one's edges come out the same.

@format = private constant [4 x i8] c"%d\0A\00"
@labels = constant [2 x ptr] [ptr blockaddress(@choose, %a), ptr blockaddress(@choose, %b)]
@more = global [2 x ptr] [ptr blockaddress(@folded, %a), ptr blockaddress(@folded, %b)]

declare i32 @printf(ptr, ...)

define i32 @choose(i32 %x, ptr %to, i1 %is_first) noinline {
  br i1 %is_first, label %first, label %second
first:
  indirectbr ptr %to, [label %a, label %b]
second:
  indirectbr ptr %to, [label %a, label %b]
a:
  %u = phi i32 [%x, %first], [10, %second]
  br label %end
b:
  %v = phi i32 [%x, %first], [20, %second]
  br label %end
end:
  %r = phi i32 [%u, %a], [%v, %b]
  %square = mul i32 %r, %r
  ret i32 %square
}

; No path is left to the jump that has the address of %b.
define i32 @folded(ptr %to) noinline {
  indirectbr ptr %to, [label %a]
a:
  indirectbr ptr blockaddress(@folded, %a), [label %a, label %b]
b:
  ret i32 2
}

define void @show(i32 %index, i1 %is_first) noinline {
  %entry = getelementptr ptr, ptr @labels, i32 %index
  %to = load ptr, ptr %entry
  %r = call i32 @choose(i32 3, ptr %to, i1 %is_first)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r)
  ret void
}

define i32 @main() {
  call void @show(i32 0, i1 false)
  call void @show(i32 1, i1 false)
  call void @show(i32 0, i1 true)
  call void @show(i32 1, i1 true)
  ret i32 0
}
