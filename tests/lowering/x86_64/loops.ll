; Which loops are aligned, and where their values stay.

declare void @other()

; Only the inner loop is aligned. Its sum stays in one register, although it also goes on to the outer loop.
define <2 x i64> @nested(ptr %p, i64 %n) nounwind {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next_row, %scramble ]
  %total = phi <2 x i64> [ zeroinitializer, %entry ], [ %scrambled, %scramble ]
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %sum = phi <2 x i64> [ %total, %outer ], [ %second, %inner ]
  %x = load volatile <2 x i64>, ptr %p
  %y = load volatile <2 x i64>, ptr %p
  %shifted = lshr <2 x i64> %y, splat (i64 3)
  %first = add <2 x i64> %sum, %x
  %second = add <2 x i64> %first, %shifted
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %inner, label %scramble
scramble:
  %high = lshr <2 x i64> %second, splat (i64 47)
  %scrambled = xor <2 x i64> %high, %second
  %next_row = add i64 %row, 1
  %again = icmp ne i64 %next_row, %n
  br i1 %again, label %outer, label %done
done:
  ret <2 x i64> %scrambled
}

; An arm that jumps back to its join is no loop of its own, so only the first block is aligned.
define void @branching(ptr %p) nounwind {
entry:
  br label %loop
loop:
  %x = load volatile i32, ptr %p
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %odd, label %even, !prof !1
odd:
  store volatile i32 1, ptr %p
  br label %join
even:
  store volatile i16 2, ptr %p
  br label %join
join:
  store volatile i8 3, ptr %p
  store volatile i8 4, ptr %p
  store volatile i8 5, ptr %p
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

; None of these loops is aligned.
define void @calling(ptr %p) nounwind {
entry:
  br label %loop
loop:
  call void @other()
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @small(ptr %p) nounwind optsize {
entry:
  br label %loop
loop:
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @rare(ptr %p, i1 %enters) nounwind {
entry:
  br i1 %enters, label %loop, label %done, !prof !0
loop:
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
!1 = !{!"branch_weights", i32 1, i32 3}
