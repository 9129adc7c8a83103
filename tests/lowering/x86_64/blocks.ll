; Neighbouring bytes that are compared, loaded or stored as one, and the calls that must stay calls.
target triple = "x86_64-unknown-linux-gnu"

declare i32 @bcmp(ptr, ptr, i64)

define zeroext i1 @same(ptr %a, ptr %b) nounwind {
  %differs = call i32 @bcmp(ptr %a, ptr %b, i64 15)
  %same = icmp eq i32 %differs, 0
  ret i1 %same
}

define i32 @too_long(ptr %a, ptr %b) nounwind {
  %differs = tail call i32 @bcmp(ptr %a, ptr %b, i64 33)
  ret i32 %differs
}

define i32 @no_builtin(ptr %a, ptr %b) nounwind {
  %differs = tail call i32 @bcmp(ptr %a, ptr %b, i64 8) nobuiltin
  ret i32 %differs
}

define i32 @no_builtins(ptr %a, ptr %b) nounwind "no-builtins" {
  %differs = tail call i32 @bcmp(ptr %a, ptr %b, i64 8)
  ret i32 %differs
}

define i32 @not_this_builtin(ptr %a, ptr %b) nounwind "no-builtin-bcmp" {
  %differs = tail call i32 @bcmp(ptr %a, ptr %b, i64 8)
  ret i32 %differs
}

define i16 @highest_first(ptr %p) nounwind {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  %wide = zext i8 %first to i16
  %upper = shl i16 %wide, 8
  %lower = zext i8 %second to i16
  %both = or i16 %upper, %lower
  ret i16 %both
}

define void @constants8(ptr %p) nounwind {
  store i8 -1, ptr %p, align 8
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %p1, align 1
  %p16 = getelementptr i8, ptr %p, i64 16
  store i8 3, ptr %p16, align 8
  %p17 = getelementptr i8, ptr %p, i64 17
  store i8 -4, ptr %p17, align 1
  ret void
}

define void @constants16(ptr %p) nounwind {
  store i16 -1, ptr %p, align 8
  %p2 = getelementptr i8, ptr %p, i64 2
  store i16 2, ptr %p2, align 2
  %p16 = getelementptr i8, ptr %p, i64 16
  store i16 3, ptr %p16, align 8
  %p18 = getelementptr i8, ptr %p, i64 18
  store i16 -4, ptr %p18, align 2
  ret void
}

define void @constants32(ptr %p) nounwind {
  store i32 1, ptr %p, align 8
  %p4 = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %p4, align 4
  %p16 = getelementptr i8, ptr %p, i64 16
  store i32 3, ptr %p16, align 8
  %p20 = getelementptr i8, ptr %p, i64 20
  store i32 0, ptr %p20, align 4
  ret void
}

@word = private constant [8 x i8] c"keyword\00"
@changing = global [8 x i8] c"keyword\00"

define i1 @literal(ptr %a) nounwind {
  %differs = call i32 @bcmp(ptr %a, ptr @word, i64 7)
  %same = icmp eq i32 %differs, 0
  ret i1 %same
}

define i1 @no_literal(ptr %a) nounwind {
  %differs = call i32 @bcmp(ptr @changing, ptr %a, i64 4)
  %same = icmp eq i32 %differs, 0
  ret i1 %same
}
