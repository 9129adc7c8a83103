; Both models of exception handling.
declare i32 @personality(...)
declare i32 @risky()

define i32 @landing() personality ptr @personality {
  %value = invoke i32 @risky() to label %done unwind label %pad
done:
  %result = phi i32 [ %value, %0 ]
  ret i32 %result
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @risky] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke i32 @risky() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call i32 @risky() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind label %last
last:
  %outer = catchswitch within none [label %all] unwind to caller
all:
  %any = catchpad within %outer []
  unreachable
done:
  ret void
}
