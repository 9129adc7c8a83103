; error: `%y` is not defined
; at: %y
define void @f(i32 %x, ptr %p, i1 %c) {
  store i32 %y, ptr %p
  ret void
}

; error: `%away` is not defined
; at: %away
define void @f(i32 %x, ptr %p, i1 %c) {
  br label %away
}

; error: `@h` is not defined
; at: @h
@g = global ptr @h

; error: `!1` is not defined
; at: !1
!0 = !{!1}

; error: `%x` is defined twice
; at: %x
define void @f(i32 %x, ptr %p, i1 %c) {
  %x = add i32 1, 1
  ret void
}

; error: `@g` is defined twice
; at: @g
@g = global i8 0
declare void @g()

; error: this must be %1 or higher
; at: %0
define void @f(i32 %x, ptr %p, i1 %c) {
  %0 = add i32 1, 1
  ret void
}

; error: `%x` is used both as a value and as a label
; at: %x
define void @f(i32 %x, ptr %p, i1 %c) {
  br label %x
}

; error: the type `%a` contains itself
; at: %a
%a = type { %b }
%b = type { [1 x %a] }

; error: the comdat `$g` is not defined
; at: comdat
@g = global i8 0, comdat

; error: aliases cannot form a cycle
; at: @a
@a = alias i8, ptr @b
@b = alias i8, ptr @a

; error: names the entry block, or one that does not exist
; at: @f
@g = global ptr blockaddress(@f, %none)
define void @f(i32 %x, ptr %p, i1 %c) {
  ret void
}
