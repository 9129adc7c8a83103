; rulec opt --enable-debugify
; Phis, exception pads, calls that end a block, functions without a result, and those that the linker may replace.

declare i32 @personality(...)

define i32 @joined(i1 %c) personality ptr @personality {
entry:
  %r = invoke i32 @joined(i1 %c) to label %join unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %join
join:
  %a = phi i1 [ true, %entry ], [ false, %pad ]
  %b = phi i64 [ 2, %entry ], [ 3, %pad ]
  %last = musttail call i32 @joined(i1 %a)
  ret i32 %last
}

define internal void @empty() {
  ret void
}

define linkonce_odr i32 @replaceable(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}
