; rulec opt --passes sroa
; A struct reached only through constant field addresses is split. The double is never
; touched and gets no slot. @main returns 0 before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-NOT: alloca double
; CHECK-NOT: getelementptr
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define i32 @f(i32 %a, i32 %b) {
  %s = alloca { i32, double, i32 }, align 8
  %first = getelementptr inbounds { i32, double, i32 }, ptr %s, i32 0, i32 0
  %last = getelementptr inbounds { i32, double, i32 }, ptr %s, i32 0, i32 2
  store i32 %a, ptr %first, align 8
  store i32 %b, ptr %last, align 8
  %x = load i32, ptr %first, align 8
  %y = load i32, ptr %last, align 8
  %r = sub i32 %x, %y
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f(i32 50, i32 8)
  %bad = icmp ne i32 %got, 42
  %status = zext i1 %bad to i32
  ret i32 %status
}
