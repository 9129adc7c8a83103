; rulec opt --passes peephole
; Flags and metadata stay only where they are still true, and pointers keep their provenance.

declare void @use(...)

define void @merged(i32 %x, i32 %y, ptr %p, float %f) {
  %signed = add nuw nsw i32 %x, %y
  %plain = add nsw i32 %y, %x
  %ranged = load i32, ptr %p, !range !0
  %any = load i32, ptr %p
  %fast = fmul fast float %f, %f
  %strict = fmul float %f, %f
  call void (...) @use(i32 %signed, i32 %plain, i32 %ranged, i32 %any, float %fast, float %strict)
  ret void
}

define void @offsets(i8 %x, ptr %p) {
  %a = add nsw i8 %x, 100
  %fits = add nsw i8 %a, 27
  %wraps = add nsw i8 %a, 28
  %inside = getelementptr inbounds i32, ptr %p, i64 1
  %still = getelementptr inbounds i8, ptr %inside, i64 2
  %anywhere = getelementptr i8, ptr %inside, i64 400
  call void (...) @use(i8 %fits, i8 %wraps, ptr %still, ptr %anywhere)
  ret void
}

define void @provenance(ptr %p, ptr %q, i64 %x, i64 %y) {
  %same = icmp eq ptr %p, %q
  %pointer = select i1 %same, ptr %p, ptr %q
  %equal = icmp eq i64 %x, %y
  %number = select i1 %equal, i64 %x, i64 %y
  %bits = ptrtoint ptr %p to i64
  %again = inttoptr i64 %bits to ptr
  %twice = select i1 %same, ptr %pointer, ptr null
  call void (...) @use(ptr %pointer, i64 %number, ptr %again, ptr %twice)
  ret void
}

; The known bits of the choice rely on a value for `undef`, so it gets one.
define i32 @undefined(i1 %c, i8 %x) {
  %wide = zext i8 %x to i32
  %choice = select i1 %c, i32 %wide, i32 undef
  %masked = and i32 %choice, 255
  ret i32 %masked
}

!0 = !{i32 0, i32 10}
