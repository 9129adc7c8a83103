; error: typed pointers are not supported
; at: %list*
%list = type { i32, %list* }

; error: typed pointers are not supported
; at: i8 addrspace(1)*
declare void @f(i8 addrspace(1)*)

; error: expected a function, global, type or metadata, found `int`
; at: int
int main() { return 0; }

; error: this `{`, or a string inside it, is never closed
; at: {
define void @f() {
  ret void

; error: this string is never closed
; at: "
@s = global [1 x i8] c"a

; error: expected an instruction, found `addd`
; at: addd
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = addd i32 %x, 1
  ret void
}

; error: does not end in a terminator
; at: }
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = add i32 %x, 1
}

; error: expected a type, found `interal`
; at: interal
declare interal void @f()

; error: an alignment must be a power of two
; at: 3
@g = global i8 0, align 3

; error: `0.1` is not an exact value of type `float`
; at: 0.1
@g = global float 0.1

; error: `i32:12` is not a valid part of a data layout
; at: "e-i32:12"
target datalayout = "e-i32:12"

; error: integers have 1 to 65536 bits
; at: i65537
@g = global i65537 0

; error: vectors have 1 to 8192 lanes
; at: 8193
@g = global <8193 x i8> zeroinitializer

; error: is larger than 2305843009213693951 bytes
; at: @g
@g = global [4294967296 x [4294967296 x i8]] zeroinitializer

; error: expected `)`
; at: {
declare void @f() memory({)
