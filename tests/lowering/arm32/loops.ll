; A loop that ends the function has one branch in each turn, and one that counts down by complement steps a pointer.
target triple = "armv7a-unknown-linux-gnueabihf"

define void @reverse(ptr %to, ptr %end, i32 %count) nounwind {
entry:
  br label %turn
turn:
  %i = phi i32 [ 0, %entry ], [ %next, %turn ]
  %back = xor i32 %i, -1
  %source = getelementptr inbounds i32, ptr %end, i32 %back
  %target = getelementptr inbounds i32, ptr %to, i32 %i
  %word = load i32, ptr %source
  store i32 %word, ptr %target
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %turn
exit:
  ret void
}
