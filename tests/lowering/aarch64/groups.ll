; Strided shuffles of a load, and interleaving ones before a store, are part of the access.

define void @butterflies(ptr %p) nounwind {
  %all = load <8 x i32>, ptr %p, align 4
  %even = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %sum = add <4 x i32> %even, %odd
  %product = mul <4 x i32> %even, %odd
  %woven = shufflevector <4 x i32> %sum, <4 x i32> %product, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %woven, ptr %p, align 4
  ret void
}

define <16 x i8> @red_and_alpha(ptr %p) nounwind {
  %pixels = call { <16 x i8>, <16 x i8>, <16 x i8>, <16 x i8> } @llvm.aarch64.neon.ld4.v16i8.p0(ptr %p)
  %red = extractvalue { <16 x i8>, <16 x i8>, <16 x i8>, <16 x i8> } %pixels, 0
  %alpha = extractvalue { <16 x i8>, <16 x i8>, <16 x i8>, <16 x i8> } %pixels, 3
  %both = and <16 x i8> %red, %alpha
  ret <16 x i8> %both
}
