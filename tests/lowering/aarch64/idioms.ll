; What the address modes, the second operands and the bit fields absorb, and branches without flags.

define i64 @indexed(ptr %p, i32 %i) {
  %wide = sext i32 %i to i64
  %at = getelementptr i16, ptr %p, i64 %wide
  %half = load i16, ptr %at
  %r = sext i16 %half to i64
  ret i64 %r
}

define i32 @field(i32 %a, i32 %b) {
  %down = lshr i32 %a, 5
  %bits = and i32 %down, 1023
  %up = shl i32 %b, 3
  %r = sub i32 %bits, %up
  ret i32 %r
}

define i64 @both(i64 %a, i64 %b, i64 %c) {
  %less = icmp slt i64 %a, %b
  %small = icmp ult i64 %c, 20
  %and = and i1 %less, %small
  %next = add i64 %b, 1
  %r = select i1 %and, i64 %a, i64 %next
  ret i64 %r
}

declare void @g()

define void @bit(i32 %a) {
  %masked = and i32 %a, 4096
  %set = icmp ne i32 %masked, 0
  br i1 %set, label %call, label %done
call:
  tail call void @g()
  br label %done
done:
  ret void
}

define <4 x i32> @widening(<4 x i32> %sum, <4 x i16> %a, <4 x i16> %b) {
  %x = zext <4 x i16> %a to <4 x i32>
  %y = zext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %x, %y
  %r = add <4 x i32> %sum, %product
  ret <4 x i32> %r
}
