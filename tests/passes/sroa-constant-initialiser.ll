; rulec opt --passes sroa
; A copy from a constant global initialises each element separately. @main returns 0
; before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-NOT: @llvm.memcpy.p0.p0.i32({{.*}}i32 12,
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

@init = private constant [3 x i32] [i32 100, i32 20, i32 3], align 4

define i32 @f(i32 %a) {
  %s = alloca [3 x i32], align 4
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %s, ptr align 4 @init, i32 12, i1 false)
  %e1 = getelementptr inbounds [3 x i32], ptr %s, i32 0, i32 1
  %e2 = getelementptr inbounds [3 x i32], ptr %s, i32 0, i32 2
  store i32 %a, ptr %e1, align 4
  %x = load i32, ptr %s, align 4
  %y = load i32, ptr %e1, align 4
  %z = load i32, ptr %e2, align 4
  %t = add i32 %x, %y
  %r = sub i32 %t, %z
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f(i32 50)
  %bad = icmp ne i32 %got, 147
  %status = zext i1 %bad to i32
  ret i32 %status
}

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
