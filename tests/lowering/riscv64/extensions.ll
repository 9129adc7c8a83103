; The module's features turn on Zba, Zbb and misaligned accesses.
target triple = "riscv64-unknown-linux-gnu"

define i64 @index(ptr %p, i32 signext %i) #0 {
  %wide = zext i32 %i to i64
  %at = getelementptr i64, ptr %p, i64 %wide
  %value = load i64, ptr %at, align 1
  ret i64 %value
}

define signext i32 @bits(i32 signext %a, i32 signext %b) #0 {
  %rotated = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 7)
  %count = call i32 @llvm.ctpop.i32(i32 %b)
  %inverse = xor i32 %count, -1
  %cleared = and i32 %rotated, %inverse
  %least = call i32 @llvm.umin.i32(i32 %cleared, i32 %b)
  ret i32 %least
}

define signext i32 @fetch_and_add(ptr %p) #0 {
  %old = atomicrmw add ptr %p, i32 1 monotonic
  ret i32 %old
}

attributes #0 = { "target-features"="+zba,+zbb,+unaligned-scalar-mem" }
