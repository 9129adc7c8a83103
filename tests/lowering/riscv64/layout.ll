; The order of blocks and of instructions.
target triple = "riscv64-unknown-linux-gnu"

declare void @fail(i64, i64) noreturn

; The store stays in line, so no jump leads back from it.
define void @optional(ptr %p, ptr %q) {
entry:
  %absent = icmp eq ptr %p, null
  br i1 %absent, label %rest, label %present
present:
  store volatile i64 0, ptr %p
  br label %rest
rest:
  store volatile i64 0, ptr %q
  store volatile i64 0, ptr %q
  store volatile i64 0, ptr %q
  ret void
}

; The pointers are stepped after their uses, so the loop has no copies.
define void @copy(ptr %to, ptr %from, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %from, %entry ], [ %next_p, %loop ]
  %q = phi ptr [ %to, %entry ], [ %next_q, %loop ]
  %next_p = getelementptr i8, ptr %p, i64 1
  %next_q = getelementptr i8, ptr %q, i64 1
  %byte = load i8, ptr %p
  store i8 %byte, ptr %q
  %more = icmp ult ptr %next_q, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Both failures share one call.
define void @checked(i64 %a, i64 %b) {
entry:
  %no_a = icmp eq i64 %a, 0
  br i1 %no_a, label %first, label %next
next:
  %no_b = icmp eq i64 %b, 0
  br i1 %no_b, label %second, label %done
first:
  call void @fail(i64 1, i64 7)
  unreachable
second:
  call void @fail(i64 2, i64 7)
  unreachable
done:
  ret void
}

; A function that is not optimised keeps its frame around its last call.
define void @unoptimised() noinline optnone {
  call void @checked(i64 1, i64 1)
  ret void
}
