; Arithmetic on vectors.

define void @multiply_add_long(ptr %p, ptr %q) {
  %a = load <4 x i16>, ptr %p
  %b = load <4 x i16>, ptr %q
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %m = mul <4 x i32> %x, %y
  %r = add <4 x i32> %m, splat (i32 256)
  store <4 x i32> %r, ptr %p
  ret void
}

define void @multiply_high(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %b = load <8 x i16>, ptr %q
  %x = zext <8 x i16> %a to <8 x i32>
  %y = zext <8 x i16> %b to <8 x i32>
  %m = mul <8 x i32> %x, %y
  %s = lshr <8 x i32> %m, splat (i32 16)
  %r = trunc <8 x i32> %s to <8 x i16>
  store <8 x i16> %r, ptr %p
  ret void
}

define void @pack_unsigned(ptr %p, ptr %q) {
  %a = load <8 x i32>, ptr %p
  %low = call <8 x i32> @llvm.smax(<8 x i32> %a, <8 x i32> zeroinitializer)
  %high = call <8 x i32> @llvm.smin(<8 x i32> %low, <8 x i32> splat (i32 65535))
  %r = trunc <8 x i32> %high to <8 x i16>
  store <8 x i16> %r, ptr %p
  ret void
}

define void @multiply_add_pairs(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %b = load <8 x i16>, ptr %q
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %m = mul <8 x i32> %x, %y
  %even = shufflevector <8 x i32> %m, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %m, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %r = add <4 x i32> %even, %odd
  store <4 x i32> %r, ptr %p
  ret void
}

define void @rotate(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %r = call <4 x i32> @llvm.fshl(<4 x i32> %a, <4 x i32> %a, <4 x i32> splat (i32 7))
  store <4 x i32> %r, ptr %p
  ret void
}

define void @select(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %b = load <8 x i16>, ptr %q
  %c = icmp ne <8 x i16> %a, %b
  %r = select <8 x i1> %c, <8 x i16> %a, <8 x i16> splat (i16 768)
  store <8 x i16> %r, ptr %p
  ret void
}

define void @compare_longs(ptr %p, ptr %q) {
  %a = load <2 x i64>, ptr %p
  %b = load <2 x i64>, ptr %q
  %c = icmp slt <2 x i64> %a, %b
  %r = sext <2 x i1> %c to <2 x i64>
  store <2 x i64> %r, ptr %p
  ret void
}

define void @divide_by_constant(ptr %p, ptr %q) {
  %a = load <8 x i8>, ptr %p
  %r = udiv <8 x i8> %a, splat (i8 10)
  store <8 x i8> %r, ptr %p
  ret void
}

define void @sum(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %r = call i16 @llvm.vector.reduce.add(<8 x i16> %a)
  store i16 %r, ptr %p
  ret void
}

define void @any_lane(ptr %p, ptr %q) {
  %a = load <16 x i8>, ptr %p
  %b = load <16 x i8>, ptr %q
  %c = icmp eq <16 x i8> %a, %b
  %bits = bitcast <16 x i1> %c to i16
  %any = icmp ne i16 %bits, 0
  %r = zext i1 %any to i32
  store i32 %r, ptr %p
  ret void
}

define void @four_bytes(ptr %p, ptr %q) {
  %a = load <4 x i8>, ptr %p
  %b = load <4 x i8>, ptr %q
  %r = call <4 x i8> @llvm.uadd.sat(<4 x i8> %a, <4 x i8> %b)
  store <4 x i8> %r, ptr %p
  ret void
}

define void @three_words(ptr %p, ptr %q) {
  %a = load <3 x i32>, ptr %p
  %r = xor <3 x i32> %a, <i32 1, i32 2, i32 3>
  store <3 x i32> %r, ptr %p
  ret void
}

define void @lane_load(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %lane = load i16, ptr %q
  %r = insertelement <8 x i16> %a, i16 %lane, i32 6
  store <8 x i16> %r, ptr %p
  ret void
}

define void @exact_floats(ptr %p, ptr %q) {
  %a = load <4 x float>, ptr %p
  %b = load <4 x float>, ptr %q
  %r = fmul <4 x float> %a, %b
  store <4 x float> %r, ptr %p
  ret void
}

define void @fast_floats(ptr %p, ptr %q) {
  %a = load <4 x float>, ptr %p
  %b = load <4 x float>, ptr %q
  %m = fmul fast <4 x float> %a, %b
  %r = fadd fast <4 x float> %m, %a
  store <4 x float> %r, ptr %p
  ret void
}

define <4 x i32> @arguments(<4 x i32> %a, <4 x i16> %b) {
  %wide = zext <4 x i16> %b to <4 x i32>
  %r = add <4 x i32> %a, %wide
  ret <4 x i32> %r
}
