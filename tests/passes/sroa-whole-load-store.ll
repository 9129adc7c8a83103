; rulec opt --passes sroa
; A store and a load of the entire struct become one access per field. @main returns 0
; before and after the pass.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: alloca {{[%<{[]}}
; CHECK-NOT: store {
; CHECK-NOT: load {
; CHECK: ret i32
; CHECK-LABEL: define {{.*}}@main(

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

define i32 @f({ i32, i32 } %in) {
  %s = alloca { i32, i32 }, align 4
  store { i32, i32 } %in, ptr %s, align 4
  %second = getelementptr inbounds { i32, i32 }, ptr %s, i32 0, i32 1
  store i32 5, ptr %second, align 4
  %all = load { i32, i32 }, ptr %s, align 4
  %x = extractvalue { i32, i32 } %all, 0
  %y = extractvalue { i32, i32 } %all, 1
  %r = sub i32 %x, %y
  ret i32 %r
}

define i32 @main() {
  %got = call i32 @f({ i32, i32 } { i32 30, i32 9 })
  %bad = icmp ne i32 %got, 25
  %status = zext i1 %bad to i32
  ret i32 %status
}
