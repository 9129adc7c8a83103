; Branches compare for themselves, and selects branch.
target triple = "riscv64-unknown-linux-gnu"

declare void @report(i64)

define void @tail_call(i64 %a, i64 %b) {
  %less = icmp slt i64 %a, %b
  br i1 %less, label %call, label %done
call:
  call void @report(i64 %a)
  br label %done
done:
  ret void
}

define i64 @choose(i64 %a, i64 %b, i64 %c) {
  %bit = and i64 %c, 65536
  %clear = icmp eq i64 %bit, 0
  %chosen = select i1 %clear, i64 %a, i64 %b
  ret i64 %chosen
}

define zeroext i1 @conditions(i64 %a, double %x, double %y) {
  %small = icmp ult i64 %a, 10
  %less = fcmp olt double %x, %y
  %both = and i1 %small, %less
  ret i1 %both
}

define i16 @unaligned(ptr %p) {
  %value = load i16, ptr %p, align 1
  ret i16 %value
}

define void @signal_fence(ptr %p) nounwind {
  store i32 1, ptr %p
  fence syncscope("singlethread") seq_cst
  store i32 2, ptr %p
  ret void
}

define i64 @cycles() nounwind {
  %count = call i64 @llvm.readcyclecounter()
  ret i64 %count
}

define i64 @time() nounwind {
  %count = call i64 @llvm.readsteadycounter()
  ret i64 %count
}
