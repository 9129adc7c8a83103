; Allocas share their room unless both may be alive at once. Each has 256 bytes.

declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice

; One room.
define void @in_turn(i1 %c) {
entry:
  %a = alloca [256 x i8]
  %b = alloca [256 x i8]
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %b)
  ret void
}

; Two rooms: `%d` takes that of `%a`.
define void @staggered(i1 %c) {
entry:
  %a = alloca [256 x i8]
  %b = alloca [256 x i8]
  %d = alloca [256 x i8]
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %d)
  call void @use(ptr %d)
  call void @llvm.lifetime.end(ptr %b)
  call void @llvm.lifetime.end(ptr %d)
  ret void
}

; Two rooms: `%b` is still alive when the loop comes round.
define void @round_a_loop(i1 %c) {
entry:
  %a = alloca [256 x i8]
  %b = alloca [256 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  br i1 %c, label %loop, label %done
done:
  call void @llvm.lifetime.end(ptr %b)
  ret void
}

; Two rooms: `%a` ends on one path only.
define void @one_path(i1 %c) {
entry:
  %a = alloca [256 x i8]
  %b = alloca [256 x i8]
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  br i1 %c, label %ends, label %joins
ends:
  call void @llvm.lifetime.end(ptr %a)
  br label %joins
joins:
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %b)
  ret void
}

; Two rooms: `%a` has no start, so it is alive from the entry on.
define void @unmarked(i1 %c) {
entry:
  %a = alloca [256 x i8]
  %b = alloca [256 x i8]
  call void @use(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %b)
  call void @llvm.lifetime.end(ptr %a)
  ret void
}

; Two rooms: `longjmp` may come back to where `%a` is alive.
define void @jumps_back(i1 %c) {
entry:
  %a = alloca [256 x i8]
  %b = alloca [256 x i8]
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call i32 @setjmp(ptr null)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %b)
  ret void
}

; Two rooms, for the debugger.
define void @not_optimised(i1 %c) noinline optnone {
entry:
  %a = alloca [256 x i8]
  %b = alloca [256 x i8]
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %b)
  ret void
}
