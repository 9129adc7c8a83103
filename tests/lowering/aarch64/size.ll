; In a function that is `optsize` or `minsize`, size is the first cost.

define i32 @quotient(i32 %x) nounwind optsize {
  %r = sdiv i32 %x, 7
  ret i32 %r
}

define i32 @fast_quotient(i32 %x) nounwind {
  %r = sdiv i32 %x, 7
  ret i32 %r
}

define void @copy(ptr %to, ptr %from) nounwind minsize {
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 64, i1 false)
  ret void
}

declare i32 @next(i32)

; There is one epilogue.
define i32 @exits(i32 %x) nounwind minsize {
  %a = call i32 @next(i32 %x)
  %small = icmp ult i32 %a, %x
  br i1 %small, label %left, label %right
left:
  %b = call i32 @next(i32 %a)
  %c = add i32 %b, %x
  ret i32 %c
right:
  %d = call i32 @next(i32 7)
  %e = xor i32 %d, %x
  ret i32 %e
}

; No instruction divides these, so the products are shorter.
define <8 x i16> @quotients(<8 x i16> %x) nounwind optsize {
  %r = udiv <8 x i16> %x, splat (i16 255)
  ret <8 x i16> %r
}
