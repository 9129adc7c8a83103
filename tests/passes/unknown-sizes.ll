; rulec opt --passes default
; The layout does not give the size of a scalable vector or of a target's own type, so nothing may rely on it.

; CHECK-LABEL: @whole(
; CHECK-NEXT: ret <vscale x 4 x i32> %v
define <vscale x 4 x i32> @whole(<vscale x 4 x i32> %v) {
  %slot = alloca <vscale x 4 x i32>
  store <vscale x 4 x i32> %v, ptr %slot
  %same = load <vscale x 4 x i32>, ptr %slot
  ret <vscale x 4 x i32> %same
}

; CHECK-LABEL: @after_a_handle(
; CHECK: store target("spirv.Event") %event
; CHECK: load i32
define i32 @after_a_handle(target("spirv.Event") %event) {
  %slot = alloca { target("spirv.Event"), i32 }
  store target("spirv.Event") %event, ptr %slot
  %second = getelementptr { target("spirv.Event"), i32 }, ptr %slot, i32 0, i32 1
  store i32 7, ptr %second
  %bits = load i32, ptr %slot
  ret i32 %bits
}

; CHECK-LABEL: @overwritten(
; CHECK: [[AGAIN:%.*]] = load i32, ptr %p
; CHECK: ret i32 [[AGAIN]]
define i32 @overwritten(ptr %p, target("spirv.Event") %event) {
  store i32 1, ptr %p
  store target("spirv.Event") %event, ptr %p
  %again = load i32, ptr %p
  ret i32 %again
}
