; Shuffles, as rules select the regular ones and the search over the permutes composes the others.

define void @splat_of_second(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 5, i32 5, i32 5, i32 5>
  store <4 x i32> %r, ptr %p
  ret void
}

define void @window_of_swapped(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 7, i32 0, i32 1, i32 2>
  store <4 x i32> %r, ptr %p
  ret void
}

define void @reverse(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %r = shufflevector <8 x i16> %a, <8 x i16> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  store <8 x i16> %r, ptr %p
  ret void
}

define void @zip_with_poison(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %b = load <8 x i16>, ptr %q
  %r = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 4, i32 poison, i32 5, i32 13, i32 poison, i32 14, i32 7, i32 15>
  store <8 x i16> %r, ptr %p
  ret void
}

define void @wider_lanes(ptr %p, ptr %q) {
  %a = load <16 x i8>, ptr %p
  %r = shufflevector <16 x i8> %a, <16 x i8> poison, <16 x i32> <i32 2, i32 3, i32 0, i32 1, i32 6, i32 7, i32 4, i32 5, i32 10, i32 11, i32 8, i32 9, i32 14, i32 15, i32 12, i32 13>
  store <16 x i8> %r, ptr %p
  ret void
}

define void @halves(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 2, i32 3, i32 6, i32 7>
  store <4 x i32> %r, ptr %p
  ret void
}

define void @one_lane(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 1, i32 7, i32 3>
  store <4 x i32> %r, ptr %p
  ret void
}

define void @both_results_of_one(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 1, i32 5, i32 2, i32 6>
  store <4 x i32> %r, ptr %p
  ret void
}

define void @blend(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %b = load <8 x i16>, ptr %q
  %r = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 9, i32 10, i32 3, i32 4, i32 13, i32 14, i32 7>
  store <8 x i16> %r, ptr %p
  ret void
}

define void @shorter(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %r = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  store <4 x i16> %r, ptr %p
  ret void
}

define void @longer(ptr %p, ptr %q) {
  %a = load <4 x i16>, ptr %p
  %b = load <4 x i16>, ptr %q
  %r = shufflevector <4 x i16> %a, <4 x i16> %b, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i16> %r, ptr %p
  ret void
}

define void @with_zeros(ptr %p, ptr %q) {
  %a = load <8 x i16>, ptr %p
  %r = shufflevector <8 x i16> %a, <8 x i16> zeroinitializer, <8 x i32> <i32 0, i32 8, i32 1, i32 8, i32 2, i32 8, i32 3, i32 8>
  store <8 x i16> %r, ptr %p
  ret void
}

define void @table(ptr %p, ptr %q) {
  %a = load <16 x i8>, ptr %p
  %b = load <16 x i8>, ptr %q
  %r = shufflevector <16 x i8> %a, <16 x i8> %b, <16 x i32> <i32 9, i32 30, i32 2, i32 2, i32 17, i32 5, i32 21, i32 0, i32 13, i32 31, i32 8, i32 19, i32 1, i32 26, i32 7, i32 4>
  store <16 x i8> %r, ptr %p
  ret void
}

define void @shared_transpose(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  %even = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 4, i32 2, i32 6>
  %odd = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 1, i32 5, i32 3, i32 7>
  store <4 x i32> %even, ptr %p
  store <4 x i32> %odd, ptr %q
  ret void
}

define void @chain(ptr %p, ptr %q) {
  %a = load <4 x i32>, ptr %p
  %b = load <4 x i32>, ptr %q
  %turned = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %back = shufflevector <4 x i32> %turned, <4 x i32> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  %lane = extractelement <4 x i32> %b, i32 0
  %r = insertelement <4 x i32> %back, i32 %lane, i32 3
  store <4 x i32> %r, ptr %p
  ret void
}

define void @separate_channels(ptr %p, ptr %q) {
  %all = load <12 x i32>, ptr %p
  %red = shufflevector <12 x i32> %all, <12 x i32> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  %blue = shufflevector <12 x i32> %all, <12 x i32> poison, <4 x i32> <i32 2, i32 5, i32 8, i32 11>
  %r = shufflevector <4 x i32> %blue, <4 x i32> %red, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %r, ptr %q
  ret void
}

; fires: shuffle_rotate
define void @rotate(ptr %p) {
  %a = load <4 x i16>, ptr %p
  %r = shufflevector <4 x i16> %a, <4 x i16> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  store <4 x i16> %r, ptr %p
  ret void
}
