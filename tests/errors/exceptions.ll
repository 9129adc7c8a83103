; rulec compile exceptions.ll --target arm32
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define void @catcher() personality ptr @__gxx_personality_v0 {
  invoke void @may_throw() to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}
