; 32-bit values stay sign-extended, so nothing extends them again.
target triple = "riscv64-unknown-linux-gnu"

define signext i32 @arithmetic(i32 signext %a, i32 signext %b) {
  %sum = add i32 %a, %b
  %masked = and i32 %sum, -256
  %shifted = lshr i32 %masked, 3
  %mixed = xor i32 %shifted, %a
  %quotient = udiv i32 %mixed, %b
  ret i32 %quotient
}

define signext i32 @count_below(ptr %p, i32 signext %limit) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %count to i64
  %at = getelementptr i32, ptr %p, i64 %index
  %value = load i32, ptr %at
  %next = add i32 %count, 1
  %below = icmp ult i32 %value, %limit
  br i1 %below, label %loop, label %done
done:
  ret i32 %next
}

define signext i32 @truncate(i64 %a) {
  %low = trunc i64 %a to i32
  ret i32 %low
}

define i64 @unsigned_index(ptr %p, ptr %q) {
  %word = load i32, ptr %q
  %index = zext i32 %word to i64
  %at = getelementptr i64, ptr %p, i64 %index
  %value = load i64, ptr %at
  ret i64 %value
}
