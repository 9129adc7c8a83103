; rulec compile exceptions.ll --target arm32
declare void @may_throw()
declare i32 @__CxxFrameHandler3(...)

define void @catcher() personality ptr @__CxxFrameHandler3 {
  invoke void @may_throw() to label %done unwind label %caught
caught:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
