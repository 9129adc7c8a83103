; Neighbouring zeros are stored as one, if that is aligned.
target triple = "riscv64-unknown-linux-gnu"

define void @aligned(ptr %p) nounwind {
  store i8 0, ptr %p, align 8
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %p1, align 1
  %p8 = getelementptr i8, ptr %p, i64 8
  store i16 0, ptr %p8, align 8
  %p10 = getelementptr i8, ptr %p, i64 10
  store i16 0, ptr %p10, align 2
  %p16 = getelementptr i8, ptr %p, i64 16
  store i32 0, ptr %p16, align 8
  %p20 = getelementptr i8, ptr %p, i64 20
  store i32 0, ptr %p20, align 4
  ret void
}

define void @unaligned(ptr %p) nounwind {
  store i8 0, ptr %p, align 1
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %p1, align 1
  %p8 = getelementptr i8, ptr %p, i64 8
  store i16 0, ptr %p8, align 2
  %p10 = getelementptr i8, ptr %p, i64 10
  store i16 0, ptr %p10, align 2
  ret void
}
