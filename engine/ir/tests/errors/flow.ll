; error: the definition of `%b` does not dominate this use
; at: %a = add i32 %b, 1
define void @f(i32 %x, ptr %p, i1 %c) {
  %a = add i32 %b, 1
  %b = add i32 %x, 1
  ret void
}

; error: the definition of `%a` does not dominate this use
; at: store i32 %a, ptr %p
define void @f(i32 %x, ptr %p, i1 %c) {
  br i1 %c, label %then, label %join
then:
  %a = add i32 %x, 1
  br label %join
join:
  store i32 %a, ptr %p
  ret void
}

; error: one entry for each edge
; at: %a = phi i32 [ 1, %0 ]
define void @f(i32 %x, ptr %p, i1 %c) {
  br i1 %c, label %join, label %join
join:
  %a = phi i32 [ 1, %0 ]
  ret void
}

; error: different values for the same block
; at: %a = phi i32 [ 1, %0 ], [ 2, %0 ]
define void @f(i32 %x, ptr %p, i1 %c) {
  br i1 %c, label %join, label %join
join:
  %a = phi i32 [ 1, %0 ], [ 2, %0 ]
  ret void
}

; error: phis must come first
; at: %a = phi i32 [ 1, %0 ]
define void @f(i32 %x, ptr %p, i1 %c) {
  br label %next
next:
  fence seq_cst
  %a = phi i32 [ 1, %0 ]
  ret void
}

; error: nothing can branch to the entry block
; at: br label %0
define void @f(i32 %x, ptr %p, i1 %c) {
  br label %0
}

; error: the case `i32 1` appears twice
; at: switch i32 %x, label %a [ i32 1, label %a  i32 1, label %a ]
define void @f(i32 %x, ptr %p, i1 %c) {
  switch i32 %x, label %a [ i32 1, label %a  i32 1, label %a ]
a:
  ret void
}

; error: the unwind target must start with an exception pad
; at: invoke void %p() to label %a unwind label %a
define void @f(i32 %x, ptr %p, i1 %c) {
  invoke void %p() to label %a unwind label %a
a:
  ret void
}

; error: the definition of `%v` does not dominate this use
; at: ret i32 %v
define i32 @f(ptr %p) personality ptr null {
  %v = invoke i32 %p() to label %done unwind label %pad
pad:
  landingpad i32 cleanup
  br label %done
done:
  ret i32 %v
}

; error: nothing can unwind to the entry block
; at: landingpad i32 cleanup
define void @f() personality ptr null {
  landingpad i32 cleanup
  ret void
}

; error: what is caught must be a pointer, not `i32`
; at: landingpad i32 catch i32 1
define void @f(ptr %p) personality ptr null {
  invoke void %p() to label %done unwind label %pad
pad:
  landingpad i32 catch i32 1
  br label %done
done:
  ret void
}

; error: an exception in this function must be `i32`, not `i64`
; at: resume i64 0
define void @f(ptr %p) personality ptr null {
  invoke void %p() to label %done unwind label %pad
pad:
  landingpad i32 cleanup
  resume i64 0
done:
  ret void
}

; error: the token must come from another kind of exception pad
; at: catchret from %token to label %done
define void @f(ptr %p) personality ptr null {
  invoke void %p() to label %done unwind label %pad
pad:
  %token = cleanuppad within none []
  catchret from %token to label %done
done:
  ret void
}
