; The constant parts of indexes become offsets.

define void @neighbours(ptr %p, i64 %i, double %x) {
  %p0 = getelementptr inbounds double, ptr %p, i64 %i
  store double %x, ptr %p0
  %i1 = add i64 %i, 2
  %p1 = getelementptr inbounds double, ptr %p, i64 %i1
  store double %x, ptr %p1
  %i2 = add i64 %i, 4
  %p2 = getelementptr inbounds double, ptr %p, i64 %i2
  store double %x, ptr %p2
  ret void
}

define void @signed(ptr %p, i32 %i, i32 %x) {
  %w0 = sext i32 %i to i64
  %p0 = getelementptr inbounds i32, ptr %p, i64 %w0
  store i32 %x, ptr %p0
  %i1 = add nsw i32 %i, -1
  %w1 = sext i32 %i1 to i64
  %p1 = getelementptr inbounds i32, ptr %p, i64 %w1
  store i32 %x, ptr %p1
  ret void
}

define void @unsigned(ptr %p, i32 %i, i32 %x) {
  %w0 = zext i32 %i to i64
  %p0 = getelementptr inbounds i32, ptr %p, i64 %w0
  store i32 %x, ptr %p0
  %i1 = add nuw i32 %i, 1
  %w1 = zext i32 %i1 to i64
  %p1 = getelementptr inbounds i32, ptr %p, i64 %w1
  store i32 %x, ptr %p1
  ret void
}

; The sum may wrap before it is extended.
define void @wrapping(ptr %p, i32 %i, i32 %x) {
  %w0 = zext i32 %i to i64
  %p0 = getelementptr inbounds i32, ptr %p, i64 %w0
  store i32 %x, ptr %p0
  %i1 = add nsw i32 %i, 1
  %w1 = zext i32 %i1 to i64
  %p1 = getelementptr inbounds i32, ptr %p, i64 %w1
  store i32 %x, ptr %p1
  ret void
}

; Far fields share one base.
define i64 @far_fields(ptr %p) nounwind {
  %a = getelementptr inbounds i8, ptr %p, i64 64040
  %b = getelementptr inbounds i8, ptr %p, i64 64048
  %c = getelementptr inbounds i8, ptr %p, i64 65000
  %x = load i64, ptr %a
  %y = load i64, ptr %b
  store i64 %x, ptr %b
  store i64 %y, ptr %a
  %z = load i64, ptr %c
  ret i64 %z
}

; The bytes are not put together.
define void @unaligned_copy(ptr %to, ptr %from) nounwind {
  %x = load i64, ptr %from, align 1
  store i64 %x, ptr %to, align 1
  ret void
}
