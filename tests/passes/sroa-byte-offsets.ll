; rulec opt --passes sroa
; Fields may be named by byte offset, by a chain of offsets, or, for the first one, by the
; bare pointer. @main returns 0 before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-NOT: getelementptr
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define i32 @f(i32 %a, i16 %b) {
  %s = alloca { i32, i16, i16 }, align 4
  %at4 = getelementptr inbounds i8, ptr %s, i32 4
  %at6 = getelementptr inbounds i8, ptr %at4, i32 2
  %third = getelementptr inbounds { i32, i16, i16 }, ptr %s, i32 0, i32 2
  store i32 %a, ptr %s, align 4
  store i16 %b, ptr %at6, align 2
  store i16 1, ptr %at4, align 4
  %x = load i32, ptr %s, align 4
  %y = load i16, ptr %third, align 2
  %y.wide = zext i16 %y to i32
  %r = sub i32 %x, %y.wide
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f(i32 50, i16 8)
  %bad = icmp ne i32 %got, 42
  %status = zext i1 %bad to i32
  ret i32 %status
}
