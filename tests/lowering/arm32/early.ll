; Patterns over operations that legalisation would take apart, and over several loads.

; fires: at_most_one_bit
define i1 @at_most_one_bit(i32 %x) {
  %n = call i32 @llvm.ctpop.i32(i32 %x)
  %r = icmp ult i32 %n, 2
  ret i1 %r
}

; fires: divisible
define i1 @divisible(i32 %x) {
  %rest = urem i32 %x, 7
  %r = icmp eq i32 %rest, 0
  ret i1 %r
}

; fires: join_and_extend, join_bytes
define i32 @little_endian(ptr %p) {
  %p1 = getelementptr inbounds i8, ptr %p, i32 1
  %p2 = getelementptr inbounds i8, ptr %p, i32 2
  %p3 = getelementptr inbounds i8, ptr %p, i32 3
  %b0 = load i8, ptr %p
  %b1 = load i8, ptr %p1
  %b2 = load i8, ptr %p2
  %b3 = load i8, ptr %p3
  %w0 = zext i8 %b0 to i32
  %w1 = zext i8 %b1 to i32
  %w2 = zext i8 %b2 to i32
  %w3 = zext i8 %b3 to i32
  %s1 = shl nuw nsw i32 %w1, 8
  %s2 = shl nuw nsw i32 %w2, 16
  %s3 = shl nuw i32 %w3, 24
  %a = or disjoint i32 %s1, %w0
  %b = or disjoint i32 %a, %s2
  %r = or disjoint i32 %b, %s3
  ret i32 %r
}
