; rulec opt --passes debugify,sroa,check-debugify
; A value reaches a landing pad by a phi, and an unreachable block gives nothing.

declare void @risky()
declare i32 @personality(...)

define i32 @stage() personality ptr @personality {
entry:
  %stage = alloca i32
  store i32 1, ptr %stage
  invoke void @risky() to label %second unwind label %pad

second:
  store i32 2, ptr %stage
  invoke void @risky() to label %done unwind label %pad

pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done

nowhere:
  %unknown = load i32, ptr %stage
  store i32 %unknown, ptr %stage
  br label %done

done:
  %result = load i32, ptr %stage
  ret i32 %result
}
