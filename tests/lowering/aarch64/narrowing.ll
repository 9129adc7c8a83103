; Lanes that change their width.
target triple = "aarch64-unknown-linux-gnu"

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

define <4 x float> @round(<4 x double> %a) nounwind {
  %floats = fptrunc <4 x double> %a to <4 x float>
  ret <4 x float> %floats
}
