; The constant parts of indexes become offsets.

define void @neighbours(ptr %p, i32 %i, double %x) {
  %p0 = getelementptr inbounds double, ptr %p, i32 %i
  store double %x, ptr %p0
  %i1 = add nsw i32 %i, 2
  %p1 = getelementptr inbounds double, ptr %p, i32 %i1
  store double %x, ptr %p1
  %i2 = add nsw i32 %i, 4
  %p2 = getelementptr inbounds double, ptr %p, i32 %i2
  store double %x, ptr %p2
  ret void
}

define void @words(ptr %p, i32 %i, i32 %x) {
  %p0 = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %x, ptr %p0
  %i1 = or disjoint i32 %i, 1
  %p1 = getelementptr inbounds i32, ptr %p, i32 %i1
  store i32 %x, ptr %p1
  %i2 = or disjoint i32 %i, 2
  %p2 = getelementptr inbounds i32, ptr %p, i32 %i2
  store i32 %x, ptr %p2
  ret void
}

; The sum is needed anyway, and each access adds its own index.
define i32 @kept_sum(ptr %p, i32 %i, i32 %x) {
  %j = add i32 %i, 1
  %pi = getelementptr i32, ptr %p, i32 %i
  %pj = getelementptr i32, ptr %p, i32 %j
  store i32 %x, ptr %pi
  store i32 %x, ptr %pj
  ret i32 %j
}

; Each access of a run steps the pointer to the next.
define void @run(ptr %from, ptr %to) {
  %source = getelementptr i8, ptr %from, i32 64
  %v = load <16 x i32>, ptr %source, align 4
  store <16 x i32> %v, ptr %to, align 4
  ret void
}

define void @run_in_loop(ptr %p, <4 x i32> %v, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %first = getelementptr inbounds i32, ptr %p, i32 %i
  %second = getelementptr inbounds i8, ptr %first, i32 16
  store <4 x i32> %v, ptr %first, align 4
  store <4 x i32> %v, ptr %second, align 4
  %next = add nuw i32 %i, 8
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; One `vld2` serves two loads, but not across a store.
define <4 x i16> @even_and_odd(ptr %p, ptr %q) {
  %first = load <8 x i16>, ptr %p, align 2
  %even = shufflevector <8 x i16> %first, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %second = load <8 x i16>, ptr %p, align 2
  %odd = shufflevector <8 x i16> %second, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %sum = add <4 x i16> %even, %odd
  store <4 x i16> %sum, ptr %q, align 2
  %third = load <8 x i16>, ptr %p, align 2
  %again = shufflevector <8 x i16> %third, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  ret <4 x i16> %again
}

; Floats are multiplied in double registers, but loaded in quads.
define void @float_pairs(ptr %p, ptr %q) {
  %all = load <8 x float>, ptr %p, align 4
  %even = shufflevector <8 x float> %all, <8 x float> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x float> %all, <8 x float> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %product = fmul <4 x float> %even, %odd
  store <4 x float> %product, ptr %q, align 4
  ret void
}
