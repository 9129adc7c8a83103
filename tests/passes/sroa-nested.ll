; rulec opt --passes sroa
; Splitting continues into members that are aggregates themselves. @main returns 0 before
; and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-NOT: getelementptr
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

%inner = type { i32, [2 x i32] }
%outer = type { i8, %inner }

define i32 @f(i32 %a, i32 %b) {
  %s = alloca %outer, align 4
  %in = getelementptr inbounds %outer, ptr %s, i32 0, i32 1
  %e0 = getelementptr inbounds %inner, ptr %in, i32 0, i32 1, i32 0
  %e1 = getelementptr inbounds %outer, ptr %s, i32 0, i32 1, i32 1, i32 1
  store i32 100, ptr %in, align 4
  store i32 %a, ptr %e0, align 4
  store i32 %b, ptr %e1, align 4
  %x = load i32, ptr %e0, align 4
  %y = load i32, ptr %e1, align 4
  %z = load i32, ptr %in, align 4
  %d = sub i32 %x, %y
  %r = add i32 %d, %z
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f(i32 9, i32 2)
  %bad = icmp ne i32 %got, 107
  %status = zext i1 %bad to i32
  ret i32 %status
}
