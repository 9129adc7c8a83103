; rulec opt --passes peephole
; A branch decides the conditions below it, and a constant one takes its dead edge out of the phis.

define i32 @decided(i32 %x) {
entry:
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %again, label %join

again:
  %same = icmp sge i32 %x, 1
  br i1 %same, label %double, label %never

double:
  %twice = mul nsw i32 %x, 2
  br label %inner

never:
  br label %inner

inner:
  %value = phi i32 [ %twice, %double ], [ 0, %never ]
  %half = ashr i32 %value, 1
  br label %join

join:
  %result = phi i32 [ %half, %inner ], [ %x, %entry ]
  ret i32 %result
}

define i32 @negated(i1 %c) {
  %opposite = xor i1 %c, true
  br i1 %opposite, label %rare, label %usual, !prof !0
rare:
  ret i32 1
usual:
  ret i32 2
}

!0 = !{!"branch_weights", i32 1, i32 99}
