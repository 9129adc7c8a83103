; Compares fused into selects and branches, and jump tables.

declare void @effect(i32)

define i32 @select(i32 %a, i32 %b, i32 %c) {
  %less = icmp ult i32 %a, %b
  %r = select i1 %less, i32 %c, i32 %a
  ret i32 %r
}

define i32 @sum(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %q = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %q
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

define i32 @compare_across_call(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %x = select i1 %less, i32 1, i32 %b
  call void @effect(i32 %x)
  %r = select i1 %less, i32 %a, i32 7
  ret i32 %r
}

define i32 @table(i32 %x, i32 %y) {
  switch i32 %x, label %other [ i32 1, label %a  i32 2, label %b  i32 3, label %c  i32 4, label %a  i32 6, label %b ]
a:
  ret i32 10
b:
  ret i32 %y
c:
  ret i32 30
other:
  ret i32 0
}
