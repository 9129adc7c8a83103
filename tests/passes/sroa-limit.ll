; rulec opt --passes sroa --sroa-limit 2 --pass-remarks sroa
; The limit holds at each level, and a remark says why each slot stays.

declare void @use(ptr)

define i32 @inner_too_large(i32 %x) {
  %slot = alloca { i32, [3 x i32] }, align 16
  store i32 %x, ptr %slot
  %last = getelementptr i32, ptr %slot, i64 3
  store i32 7, ptr %last
  %a = load i32, ptr %slot
  %b = load i32, ptr %last
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @refused(i64 %i) {
  %volatile = alloca { i32, i32 }
  %outside = alloca { i32, i32 }
  %indexed = alloca [2 x i32]
  %escaping = alloca i32
  store volatile i32 1, ptr %volatile
  %past = getelementptr i32, ptr %outside, i64 2
  store i32 1, ptr %past
  %element = getelementptr i32, ptr %indexed, i64 %i
  store i32 1, ptr %element
  call void @use(ptr %escaping)
  ret void
}
