; rulec opt --passes sroa
; The address of one field is passed to a call, which may reach the other field through
; it. @main returns 0 before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK: [[S:%[^ ,)]+]] = alloca { i32, i32 }
; CHECK: store i32 {{.*}}, ptr [[S]]
; CHECK: call void @poke(
; CHECK: [[R:%[^ ,)]+]] = load i32, ptr [[S]]
; CHECK: ret i32 [[R]]
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define void @poke(ptr %field) noinline {
  %before = getelementptr i8, ptr %field, i32 -4
  store i32 77, ptr %before, align 4
  ret void
}

define i32 @f(i32 %a) {
  %s = alloca { i32, i32 }, align 4
  %second = getelementptr inbounds { i32, i32 }, ptr %s, i32 0, i32 1
  store i32 %a, ptr %s, align 4
  call void @poke(ptr %second)
  %r = load i32, ptr %s, align 4
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f(i32 1)
  %bad = icmp ne i32 %got, 77
  %status = zext i1 %bad to i32
  ret i32 %status
}
