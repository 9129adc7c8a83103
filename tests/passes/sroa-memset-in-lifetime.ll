; rulec opt --passes sroa
; A fill of the whole object gives each field the repeated byte. Lifetime markers do not
; count as escapes. @main returns 0 before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-NOT: @llvm.memset.p0.i32({{.*}}i32 8,
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define i32 @f(i32 %a) {
  %s = alloca { i32, i32 }, align 4
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @llvm.memset.p0.i32(ptr align 4 %s, i8 1, i32 8, i1 false)
  %second = getelementptr inbounds { i32, i32 }, ptr %s, i32 0, i32 1
  store i32 %a, ptr %s, align 4
  %x = load i32, ptr %s, align 4
  %y = load i32, ptr %second, align 4
  call void @llvm.lifetime.end.p0(ptr %s)
  %r = sub i32 %y, %x
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f(i32 9)
  %bad = icmp ne i32 %got, 16843000
  %status = zext i1 %bad to i32
  ret i32 %status
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
