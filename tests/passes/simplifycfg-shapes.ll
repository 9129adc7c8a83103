; rulec opt --passes simplifycfg
; Small arms become selects, chains of tests become a switch, and known outcomes are threaded.

declare void @act(i32)
declare void @calm() nounwind
declare i32 @personality(...)

define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %up, label %down
up:
  %more = add i32 %x, 1
  br label %join
down:
  br label %join
join:
  %result = phi i32 [ %more, %up ], [ 0, %down ]
  ret i32 %result
}

define i32 @may_trap(i1 %c, i32 %x) {
entry:
  br i1 %c, label %divide, label %join
divide:
  %quotient = udiv i32 1, %x
  br label %join
join:
  %result = phi i32 [ %quotient, %divide ], [ 0, %entry ]
  ret i32 %result
}

define void @chain(i32 %x) {
entry:
  %one = icmp eq i32 %x, 1
  br i1 %one, label %hit, label %second
second:
  %not_two = icmp ne i32 %x, 2
  br i1 %not_two, label %third, label %hit
third:
  switch i32 %x, label %done [ i32 1, label %done  i32 3, label %hit ]
hit:
  call void @act(i32 %x)
  br label %done
done:
  ret void
}

define void @threaded(i1 %c, i32 %x) {
entry:
  br i1 %c, label %work, label %test
work:
  call void @act(i32 0)
  br label %test
test:
  %status = phi i32 [ -1, %entry ], [ %x, %work ]
  %failed = icmp slt i32 %status, 0
  br i1 %failed, label %report, label %done
report:
  call void @act(i32 1)
  br label %done
done:
  ret void
}

define void @never_unwinds() personality ptr @personality {
entry:
  invoke void @calm() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}

define ptr @addressed() {
entry:
  ret ptr blockaddress(@addressed, %named)
named:
  call void @act(i32 0)
  br label %spin
spin:
  br label %spin
}
