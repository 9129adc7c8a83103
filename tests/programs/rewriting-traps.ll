; Cases in which every rule is right, and the code is wrong unless the engine takes care.

@format = private constant [4 x i8] c"%d\0A\00"
@cell = internal global i16 -2

declare i32 @printf(ptr, ...)

define void @show(i32 %number) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret void
}

; A load that is folded into its extension must not move past the store.
define i32 @load_before_store(ptr %p) noinline {
  %old = load i16, ptr %p
  store i16 5, ptr %p
  %wide = sext i16 %old to i32
  ret i32 %wide
}

; The call overwrites whatever state holds the comparison.
define i32 @compare_across_call(i32 %a, i32 %b) noinline {
  %less = icmp slt i32 %a, %b
  %first = select i1 %less, i32 10, i32 20
  call void @show(i32 %first)
  %second = select i1 %less, i32 30, i32 40
  ret i32 %second
}

; The two registers hold the same byte, under different upper bits.
define i32 @same_byte(i32 %a, i32 %b, i1 %first) noinline {
entry:
  %x = trunc i32 %a to i8
  %y = trunc i32 %b to i8
  %sum = add i8 %x, 200
  br i1 %first, label %join, label %other
other:
  br label %join
join:
  %byte = phi i8 [ %sum, %entry ], [ %y, %other ]
  %equal = icmp eq i8 %byte, %y
  %result = zext i1 %equal to i32
  ret i32 %result
}

; The shift is poison, so the frozen byte may be any byte. It must still be one.
define i32 @frozen_byte(i32 %a, i8 %amount) noinline {
  %x = trunc i32 %a to i8
  %shifted = shl nuw i8 %x, %amount
  %frozen = freeze i8 %shifted
  %wide = zext i8 %frozen to i32
  %upper = lshr i32 %wide, 8
  ret i32 %upper
}

; Twice an undefined value is even, however the product is rewritten.
define i32 @twice_undefined(i32 %a, i1 %defined) noinline {
entry:
  br i1 %defined, label %join, label %other
other:
  br label %join
join:
  %value = phi i32 [ %a, %entry ], [ undef, %other ]
  %twice = mul i32 %value, 2
  %literal = mul i32 undef, 2
  %both = or i32 %twice, %literal
  %odd = and i32 %both, 1
  ret i32 %odd
}

define i32 @main() {
  %loaded = call i32 @load_before_store(ptr @cell)
  call void @show(i32 %loaded)
  %less = call i32 @compare_across_call(i32 1, i32 2)
  call void @show(i32 %less)
  %more = call i32 @compare_across_call(i32 2, i32 1)
  call void @show(i32 %more)
  %same = call i32 @same_byte(i32 100, i32 4140, i1 true)
  call void @show(i32 %same)
  %upper = call i32 @frozen_byte(i32 255, i8 7)
  call void @show(i32 %upper)
  %odd = call i32 @twice_undefined(i32 3, i1 false)
  call void @show(i32 %odd)
  ret i32 0
}
