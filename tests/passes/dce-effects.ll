; rulec opt --passes dce
; What has no effect goes, cycles included. Everything else stays, and so does all of an `optnone` function.

declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @reads(ptr) memory(argmem: read) nounwind willreturn
declare i32 @may_loop(i32) memory(none) nounwind
declare i32 @may_throw(i32) memory(none) willreturn
declare i32 @writes(ptr) memory(read, argmem: readwrite) nounwind willreturn

define void @effects(ptr %p, i32 %x) {
entry:
  %slot = alloca i32
  %quotient = udiv i32 1, %x
  %plain = load i32, ptr %p
  %volatile = load volatile i32, ptr %p
  %atomic = load atomic i32, ptr %p acquire, align 4
  %a = call i32 @pure(i32 %plain)
  %b = call i32 @reads(ptr %p)
  %c = call i32 @may_loop(i32 %x)
  %d = call i32 @may_throw(i32 %x)
  %e = call i32 @writes(ptr %p)
  br label %loop

loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  br label %loop
}

define void @untouched(i32 %x) noinline optnone {
  %dead = add i32 %x, 1
  ret void
}
