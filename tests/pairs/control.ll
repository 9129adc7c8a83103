; refuted: Branching on poison is undefined.
define i8 @src_select_to_branch_wrong(i1 %c, i8 %a, i8 %b) {
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}
define i8 @tgt_select_to_branch_wrong(i1 %c, i8 %a, i8 %b) {
  br i1 %c, label %t, label %f
t:
  ret i8 %a
f:
  ret i8 %b
}

; proved: Frozen.
define i8 @src_select_to_branch_right(i1 %c, i8 %a, i8 %b) {
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}
define i8 @tgt_select_to_branch_right(i1 %c, i8 %a, i8 %b) {
  %k = freeze i1 %c
  br i1 %k, label %t, label %f
t:
  ret i8 %a
f:
  ret i8 %b
}

; refuted: The division is moved out from behind its guard.
define i32 @src_speculate_wrong(i32 %x, i32 %y) {
entry:
  %z = icmp eq i32 %y, 0
  br i1 %z, label %done, label %divide
divide:
  %q = udiv i32 %x, %y
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %q, %divide ]
  ret i32 %r
}
define i32 @tgt_speculate_wrong(i32 %x, i32 %y) {
  %z = icmp eq i32 %y, 0
  %q = udiv i32 %x, %y
  %r = select i1 %z, i32 0, i32 %q
  ret i32 %r
}

; proved: The divisor is made safe.
define i32 @src_speculate_right(i32 %x, i32 %y) {
entry:
  %z = icmp eq i32 %y, 0
  br i1 %z, label %done, label %divide
divide:
  %q = udiv i32 %x, %y
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %q, %divide ]
  ret i32 %r
}
define i32 @tgt_speculate_right(i32 %x, i32 %y) {
  %z = icmp eq i32 %y, 0
  %d = call i32 @llvm.umax.i32(i32 %y, i32 1)
  %q = udiv i32 %x, %d
  %r = select i1 %z, i32 0, i32 %q
  ret i32 %r
}

; refuted: The default case is forgotten.
define i8 @src_switch_table_wrong(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %done i8 2, label %done i8 3, label %three ]
three:
  br label %done
other:
  br label %done
done:
  %r = phi i8 [ 10, %entry ], [ 10, %entry ], [ 20, %three ], [ 0, %other ]
  ret i8 %r
}
define i8 @tgt_switch_table_wrong(i8 %x) {
  %c = icmp ult i8 %x, 3
  %r = select i1 %c, i8 10, i8 20
  ret i8 %r
}

; proved: It cannot be reached.
define i8 @src_switch_table_right(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %done i8 2, label %done i8 3, label %three ]
three:
  br label %done
other:
  unreachable
done:
  %r = phi i8 [ 10, %entry ], [ 10, %entry ], [ 20, %three ]
  ret i8 %r
}
define i8 @tgt_switch_table_right(i8 %x) {
  %c = icmp ult i8 %x, 3
  %r = select i1 %c, i8 10, i8 20
  ret i8 %r
}

; refuted: The assumption holds on one path only.
define i1 @src_assume_later_wrong(i1 %c, i8 %x) {
entry:
  %p = icmp sgt i8 %x, 0
  br i1 %c, label %a, label %done
a:
  call void @llvm.assume(i1 %p)
  br label %done
done:
  ret i1 %p
}
define i1 @tgt_assume_later_wrong(i1 %c, i8 %x) {
  ret i1 true
}

; proved: It holds on all.
define i1 @src_assume_later_right(i1 %c, i8 %x) {
  %p = icmp sgt i8 %x, 0
  call void @llvm.assume(i1 %p)
  ret i1 %p
}
define i1 @tgt_assume_later_right(i1 %c, i8 %x) {
  ret i1 true
}

; refuted: The range of the count no longer holds without its guard.
define i8 @src_stale_range_wrong(i8 %x) {
  %z = icmp eq i8 %x, 0
  %c = call range(i8 0, 8) i8 @llvm.ctlz.i8(i8 %x, i1 false)
  %r = select i1 %z, i8 8, i8 %c
  ret i8 %r
}
define i8 @tgt_stale_range_wrong(i8 %x) {
  %r = call i8 @llvm.ctlz.i8(i8 %x, i1 false), !range !{i8 0, i8 8}
  ret i8 %r
}

; proved: Widened.
define i8 @src_stale_range_right(i8 %x) {
  %z = icmp eq i8 %x, 0
  %c = call range(i8 0, 8) i8 @llvm.ctlz.i8(i8 %x, i1 false)
  %r = select i1 %z, i8 8, i8 %c
  ret i8 %r
}
define i8 @tgt_stale_range_right(i8 %x) {
  %r = call range(i8 0, 9) i8 @llvm.ctlz.i8(i8 %x, i1 false)
  ret i8 %r
}

; refuted: Returning poison becomes undefined.
define i8 @src_add_noundef(i8 %x) {
  ret i8 %x
}
define noundef i8 @tgt_add_noundef(i8 %x) {
  ret i8 %x
}

; proved: The argument needs no freeze.
define i8 @src_use_noundef(i8 noundef %x) {
  %r = freeze i8 %x
  ret i8 %r
}
define i8 @tgt_use_noundef(i8 noundef %x) {
  ret i8 %x
}

; proved: A range can wrap around.
define i1 @src_wrapping_range(i8 range(i8 100, -100) %x) {
  %a = call i8 @llvm.abs.i8(i8 %x, i1 false)
  %r = icmp uge i8 %a, 100
  ret i1 %r
}
define i1 @tgt_wrapping_range(i8 range(i8 100, -100) %x) {
  ret i1 true
}

; refuted: A trap is not undefined behaviour.
define void @src_trap_wrong(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  call void @llvm.trap()
  unreachable
b:
  ret void
}
define void @tgt_trap_wrong(i1 noundef %c) {
  ret void
}

; proved: The branch is inverted.
define void @src_trap_right(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  call void @llvm.trap()
  unreachable
b:
  ret void
}
define void @tgt_trap_right(i1 noundef %c) {
  %n = xor i1 %c, true
  br i1 %n, label %b, label %a
a:
  call void @llvm.trap()
  unreachable
b:
  ret void
}

; undecided: A loop.
define i8 @src_loop(i8 %n) {
entry:
  br label %again
again:
  %i = phi i8 [ 0, %entry ], [ %next, %again ]
  %next = add i8 %i, 1
  %c = icmp eq i8 %next, %n
  br i1 %c, label %done, label %again
done:
  ret i8 %next
}
define i8 @tgt_loop(i8 %n) {
  ret i8 %n
}

; proved: Memory.
define i8 @src_memory(ptr %p) {
  store i8 1, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_memory(ptr %p) {
  store i8 1, ptr %p
  ret i8 1
}

; undecided: A function without a definition.
define float @src_unknown_intrinsic(float %x) {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}
define float @tgt_unknown_intrinsic(float %x) {
  ret float %x
}
