target datalayout = "e-p:32:32"

; proved: It repeats a fixed number of times.
define i8 @src_fixed(i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %new, %loop ]
  %new = add i8 %sum, %x
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 20
  br i1 %more, label %loop, label %done
done:
  ret i8 %new
}
define i8 @tgt_fixed(i8 noundef %x) {
  %r = mul i8 %x, 20
  ret i8 %r
}

; refuted: The value that leaves the loop is that of its last round.
define i8 @src_last_round(i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %new, %loop ]
  %new = add i8 %sum, %x
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 20
  br i1 %more, label %loop, label %done
done:
  ret i8 %sum
}
define i8 @tgt_last_round(i8 noundef %x) {
  %r = mul i8 %x, 20
  ret i8 %r
}

; proved: The count is not known, but small.
define i8 @src_bounded(i8 noundef %x, i8 noundef range(i8 1, 6) %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %new, %loop ]
  %new = add i8 %sum, %x
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %new
}
define i8 @tgt_bounded(i8 noundef %x, i8 noundef range(i8 1, 6) %n) {
  %r = mul i8 %x, %n
  ret i8 %r
}

; undecided: They differ only after more rounds than the bound allows.
define i1 @src_beyond_bound(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %is_late = icmp eq i8 %i, 100
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i1 %is_late
}
define i1 @tgt_beyond_bound(i8 noundef %n) {
  ret i1 false
}

; undecided: The target may not end.
define void @src_endless(i1 noundef %c) {
  ret void
}
define void @tgt_endless(i1 noundef %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; proved: A loop of stores is a fill.
define void @src_fill(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i8 %i
  store i8 0, ptr %at
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_fill(ptr noundef %p) {
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 6, i1 false)
  ret void
}

; refuted: It runs once even for a count of zero.
define void @src_fill_nothing(ptr noundef %p, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i8 %i
  store i8 0, ptr %at
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @tgt_fill_nothing(ptr noundef %p, i8 noundef %n) {
  call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 %n, i1 false)
  ret void
}

; proved: Phis take their values at once.
define i8 @src_exchange(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = phi i8 [ %y, %entry ], [ %a, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i8 %a
}
define i8 @tgt_exchange(i8 %x, i8 %y) {
  ret i8 %y
}

; undecided: A loop with two entries.
define void @src_two_entries(i1 %c) {
  br i1 %c, label %one, label %two
one:
  br i1 %c, label %done, label %two
two:
  br i1 %c, label %one, label %done
done:
  ret void
}
define void @tgt_two_entries(i1 %c) {
  ret void
}
