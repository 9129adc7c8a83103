; A test of one bit cannot reach past so much room.
target triple = "aarch64-unknown-linux-gnu"

define void @skip(i64 %x) nounwind {
  %bit = and i64 %x, 1
  %is_even = icmp eq i64 %bit, 0
  br i1 %is_even, label %long, label %end
long:
  call void asm sideeffect ".space 40000", ""()
  br label %end
end:
  call void asm sideeffect "nop", ""()
  ret void
}
