; Initialisers and names that C cannot write. The program prints the bytes of each.
target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"

$shared = comdat any

@format = private unnamed_addr constant [5 x i8] c"%02x\00"
@0 = private constant { i1, i24, half, i65, fp128 } { i1 true, i24 -2, half 0xH3C00, i65 18446744073709551617, fp128 0xL00000000000000013FFF000000000000 }
@"a b;c@d" = global <{ <8 x i1>, <3 x i16>, <2 x i4> }> <{ <8 x i1> <i1 1, i1 0, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0>, <3 x i16> <i16 1, i16 2, i16 3>, <2 x i4> <i4 1, i4 -1> }>
@"line\0Abreak" = private global <4 x i8> splat (i8 7)
@"\01marked" = global [2 x i32] [i32 ptrtoint (ptr getelementptr ({ i8, double }, ptr null, i32 2, i32 1) to i32), i32 5]
@shared = linkonce_odr hidden constant i32 11, comdat
@second = alias i32, getelementptr (i8, ptr @"\01marked", i32 4)
@relative = internal constant i32 add (i32 sub (i32 ptrtoint (ptr @shared to i32), i32 ptrtoint (ptr @relative to i32)), i32 -8)
@llvm.used = appending global [1 x ptr] [ptr @"a b;c@d"], section "llvm.metadata"

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define linkonce_odr void @"show bytes"(ptr %start, i32 %count) comdat($shared) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr i8, ptr %start, i32 %index
  %byte = load volatile i8, ptr %address
  %wide = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide)
  %next = add i32 %index, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  call i32 @putchar(i32 10)
  ret void
}

define i32 @main() {
  call void @"show bytes"(ptr @0, i32 48)
  call void @"show bytes"(ptr @"a b;c@d", i32 10)
  call void @"show bytes"(ptr @"line\0Abreak", i32 4)
  call void @"show bytes"(ptr @"\01marked", i32 8)
  call void @"show bytes"(ptr @second, i32 4)
  %distance = load volatile i32, ptr @relative
  %near = getelementptr i8, ptr @relative, i32 %distance
  %found = getelementptr i8, ptr %near, i32 8
  call void @"show bytes"(ptr %found, i32 4)
  ret i32 0
}
