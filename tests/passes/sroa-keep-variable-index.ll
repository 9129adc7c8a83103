; rulec opt --passes sroa
; An index known only at run time keeps the array whole. @main returns 0 before and after
; the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK: [[S:%[^ ,)]+]] = alloca [3 x i32]
; CHECK: getelementptr {{.*}}ptr [[S]], {{.*}}i32 %
; CHECK: [[R:%[^ ,)]+]] = load i32,
; CHECK: ret i32 [[R]]
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define i32 @f(i32 %i) {
  %s = alloca [3 x i32], align 4
  %e1 = getelementptr inbounds [3 x i32], ptr %s, i32 0, i32 1
  %e2 = getelementptr inbounds [3 x i32], ptr %s, i32 0, i32 2
  store i32 10, ptr %s, align 4
  store i32 20, ptr %e1, align 4
  store i32 30, ptr %e2, align 4
  %pick = getelementptr inbounds [3 x i32], ptr %s, i32 0, i32 %i
  %r = load i32, ptr %pick, align 4
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f(i32 2)
  %bad = icmp ne i32 %got, 30
  %status = zext i1 %bad to i32
  ret i32 %status
}
