; What addresses, memory operands and the flags absorb.

define i64 @address(i64 %a, i64 %i) nounwind {
  %scaled = shl i64 %i, 3
  %sum = add i64 %a, %scaled
  %r = add i64 %sum, 20
  ret i64 %r
}

define void @modify(ptr %p, i64 %i, i32 %x) nounwind {
  %at = getelementptr i32, ptr %p, i64 %i
  %old = load i32, ptr %at
  %new = xor i32 %old, %x
  store i32 %new, ptr %at
  ret void
}

define i64 @choose(ptr %p, i64 %a, i64 %b) nounwind {
  %byte = load i8, ptr %p
  %same = icmp eq i8 %byte, 10
  %r = select i1 %same, i64 %a, i64 %b
  ret i64 %r
}

define i32 @divide_once(i32 %a, i32 %b) nounwind {
  %quotient = sdiv i32 %a, %b
  %remainder = srem i32 %a, %b
  %r = xor i32 %quotient, %remainder
  ret i32 %r
}

define i64 @truncate_for_nothing(i64 %a, i64 %b) nounwind {
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %product = mul i32 %x, %y
  %r = zext i32 %product to i64
  ret i64 %r
}

define i32 @count(ptr %p) nounwind {
  %old = atomicrmw add ptr %p, i32 1 seq_cst
  ret i32 %old
}

define void @release_then_publish(ptr %p, ptr %q, i64 %x) nounwind {
  store atomic i64 %x, ptr %p release, align 8
  store atomic i64 %x, ptr %q seq_cst, align 8
  ret void
}

define <4 x i32> @reverse(<4 x i32> %a) nounwind {
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %r
}

define i16 @signs(<16 x i8> %a) nounwind {
  %negative = icmp slt <16 x i8> %a, zeroinitializer
  %r = bitcast <16 x i1> %negative to i16
  ret i16 %r
}

; What clang makes of `_mm_mul_epu32(x, _mm_shuffle_epi32(x, 0x31))`. The product reads no bit that the masks clear.
; fires: masked_shuffled_factor
define <2 x i64> @product_of_halves(<2 x i64> %x) nounwind {
  %words = bitcast <2 x i64> %x to <4 x i32>
  %low = and <2 x i64> %x, splat (i64 4294967295)
  %odd = and <4 x i32> %words, <i32 0, i32 -1, i32 poison, i32 -1>
  %moved = shufflevector <4 x i32> %odd, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 0>
  %high = bitcast <4 x i32> %moved to <2 x i64>
  %r = mul nuw <2 x i64> %low, %high
  ret <2 x i64> %r
}
