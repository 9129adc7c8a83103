; rulec opt --passes sroa
; In memory, poison stays in its own bytes. It must not reach the others when they all become one value.

; CHECK-LABEL: @other_half(
; CHECK-DAG: freeze i32 %maybe_poison
; CHECK-DAG: freeze i64
define i32 @other_half(double %real, i32 %maybe_poison) {
  %slot = alloca double
  store double %real, ptr %slot
  store i32 %maybe_poison, ptr %slot
  %upper = getelementptr i8, ptr %slot, i64 4
  %high = load i32, ptr %upper
  ret i32 %high
}

; CHECK-LABEL: @some_lanes(
; CHECK: [[FROZEN:%.*]] = freeze <4 x i16> %lanes
; CHECK: bitcast <4 x i16> [[FROZEN]] to i64
define i32 @some_lanes(<4 x i16> %lanes) {
  %slot = alloca <4 x i16>
  store <4 x i16> %lanes, ptr %slot
  %low = load i32, ptr %slot
  ret i32 %low
}

; The slot takes the narrower lanes, whichever access comes first.
; CHECK-LABEL: @one_lane(
; CHECK-NOT: <2 x i32> %
; CHECK: extractelement <4 x i16> %narrow, i32 1
define i16 @one_lane(<4 x i16> %narrow) {
  %slot = alloca <2 x i32>
  store <2 x i32> zeroinitializer, ptr %slot
  store <4 x i16> %narrow, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 2
  %lane = load i16, ptr %second
  ret i16 %lane
}
