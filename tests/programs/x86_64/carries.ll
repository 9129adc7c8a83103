; Intrinsics with two results, and assembly in Intel's syntax, both as rustc writes them.

@format = constant [21 x i8] c"%d %lx %d %x %lu %d\0A\00"
@cell = global i32 40

declare i32 @printf(ptr, ...)

define void @show(i8 %carry, i64 %a, i64 %b) noinline {
  %sum = call { i8, i64 } @llvm.x86.addcarry.64(i8 %carry, i64 %a, i64 %b)
  %carried = extractvalue { i8, i64 } %sum, 0
  %low = extractvalue { i8, i64 } %sum, 1
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %difference = call { i8, i32 } @llvm.x86.subborrow.32(i8 %carried, i32 %x, i32 %y)
  %borrowed = extractvalue { i8, i32 } %difference, 0
  %rest = extractvalue { i8, i32 } %difference, 1
  %both = call { i64, i64 } asm inteldialect "div ${2:q}", "=&{dx},=&{ax},r,0,1,~{flags}"(i64 7, i64 3, i64 %a)
  %quotient = extractvalue { i64, i64 } %both, 1
  %read = call i32 asm inteldialect "mov $0, dword ptr $1\0Aadd $0, $2\0A$(neg$|not$) $0", "=&r,*m,i,~{flags}"(ptr elementtype(i32) @cell, i32 2)
  %first = zext i8 %carried to i32
  %second = zext i8 %borrowed to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i64 %low, i32 %second, i32 %rest, i64 %quotient, i32 %read)
  ret void
}

define i32 @main() {
  call void @show(i8 0, i64 5, i64 9)
  call void @show(i8 200, i64 -1, i64 0)
  call void @show(i8 1, i64 -1, i64 -1)
  call void @show(i8 0, i64 -8, i64 7)
  ret i32 0
}
