; With branch tracking, a mark stands at the entry, at the targets of a table, at a landing pad and after `setjmp`.

declare i32 @setjmp(ptr) returns_twice
declare void @work(i32)
declare i32 @__gxx_personality_v0(...)

define void @choose(i32 %n, ptr %buffer) personality ptr @__gxx_personality_v0 {
  switch i32 %n, label %done [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %a  i32 5, label %c]
a:
  call void @work(i32 5)
  br label %done
b:
  call i32 @setjmp(ptr %buffer)
  br label %done
c:
  invoke void @work(i32 7) to label %done unwind label %pad
d:
  call void @work(i32 9)
  br label %a
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 8, !"cf-protection-return", i32 1}
