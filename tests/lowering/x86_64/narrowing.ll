; Lanes that change their width, and vectors on the stack, which move whole.
target triple = "x86_64-unknown-linux-gnu"

define <16 x i8> @choose(<16 x i32> %a, <16 x i32> %b, <16 x i8> %x, <16 x i8> %y) nounwind {
  %greater = icmp sgt <16 x i32> %a, %b
  %chosen = select <16 x i1> %greater, <16 x i8> %x, <16 x i8> %y
  ret <16 x i8> %chosen
}

define <16 x i8> @quotients(<16 x i16> %a) nounwind {
  %small = lshr <16 x i16> %a, splat (i16 9)
  %narrow = trunc <16 x i16> %small to <16 x i8>
  ret <16 x i8> %narrow
}

define <16 x i8> @too_wide(<16 x i16> %a) nounwind {
  %large = lshr <16 x i16> %a, splat (i16 7)
  %narrow = trunc <16 x i16> %large to <16 x i8>
  ret <16 x i8> %narrow
}

define void @pass(<16 x i32> %a, <16 x i32> %b, <16 x i8> %x) nounwind {
  call <16 x i8> @choose(<16 x i32> %a, <16 x i32> %b, <16 x i8> %x, <16 x i8> %x)
  ret void
}

define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) nounwind {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %more = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %more, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %narrow = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %narrow
}

define <16 x i8> @clamp(<16 x i32> %a) nounwind {
  %natural = call <16 x i32> @llvm.smax.v16i32(<16 x i32> %a, <16 x i32> zeroinitializer)
  %small = call <16 x i32> @llvm.umin.v16i32(<16 x i32> %natural, <16 x i32> splat (i32 255))
  %narrow = trunc <16 x i32> %small to <16 x i8>
  ret <16 x i8> %narrow
}

define <8 x i16> @upper_product(<8 x i16> %a, <8 x i16> %b) nounwind {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %upper = lshr <8 x i32> %product, splat (i32 16)
  %narrow = trunc <8 x i32> %upper to <8 x i16>
  ret <8 x i16> %narrow
}

define <4 x float> @from_bytes(<4 x i8> %a) nounwind {
  %floats = uitofp <4 x i8> %a to <4 x float>
  ret <4 x float> %floats
}

define <16 x i8> @swap_channels(<16 x i8> %a) nounwind {
  %swapped = shufflevector <16 x i8> %a, <16 x i8> poison,
    <16 x i32> <i32 2, i32 1, i32 0, i32 3, i32 6, i32 5, i32 4, i32 7, i32 10, i32 9, i32 8, i32 11, i32 14, i32 13, i32 12, i32 15>
  ret <16 x i8> %swapped
}

define <4 x i16> @few_halves(<4 x i32> %a) nounwind {
  %small = lshr <4 x i32> %a, splat (i32 17)
  %narrow = trunc <4 x i32> %small to <4 x i16>
  ret <4 x i16> %narrow
}

define <16 x i8> @upper_bytes(<16 x i16> %a) nounwind {
  %small = lshr <16 x i16> %a, splat (i16 8)
  %narrow = trunc <16 x i16> %small to <16 x i8>
  ret <16 x i8> %narrow
}

define <4 x i32> @short_factors(<4 x i32> %a, <4 x i32> %b) nounwind {
  %x = ashr <4 x i32> %a, splat (i32 16)
  %y = ashr <4 x i32> %b, splat (i32 16)
  %product = mul <4 x i32> %x, %y
  ret <4 x i32> %product
}

define <4 x double> @truths(<4 x i32> %a, <4 x i32> %b) nounwind {
  %equal = icmp eq <4 x i32> %a, %b
  %wide = sext <4 x i1> %equal to <4 x i64>
  %numbers = sitofp <4 x i64> %wide to <4 x double>
  ret <4 x double> %numbers
}

define <16 x i8> @signed_halves(<16 x i8> %a) nounwind {
  %wide = sext <16 x i8> %a to <16 x i16>
  %half = ashr <16 x i16> %wide, splat (i16 1)
  %narrow = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %narrow
}
