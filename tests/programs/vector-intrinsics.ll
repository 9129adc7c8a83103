; Intrinsics that rearrange lanes, and masked accesses. A lane that is switched off may point anywhere.

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@numbers = global [8 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17]

declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %v) noinline {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @show_eight(<8 x i32> %v) noinline {
  %lower = call <4 x i32> @llvm.vector.extract(<8 x i32> %v, i64 0)
  call void @show(<4 x i32> %lower)
  %upper = call <4 x i32> @llvm.vector.extract(<8 x i32> %v, i64 4)
  call void @show(<4 x i32> %upper)
  ret void
}

define void @show_numbers() noinline {
  %all = load <8 x i32>, ptr @numbers, align 4
  call void @show_eight(<8 x i32> %all)
  ret void
}

define void @rearrange(<4 x i32> %x, <4 x i32> %y, <8 x i32> %long) noinline {
  %woven = call <8 x i32> @llvm.vector.interleave2(<4 x i32> %x, <4 x i32> %y)
  call void @show_eight(<8 x i32> %woven)
  %parts = call {<4 x i32>, <4 x i32>} @llvm.vector.deinterleave2(<8 x i32> %long)
  %even = extractvalue {<4 x i32>, <4 x i32>} %parts, 0
  call void @show(<4 x i32> %even)
  %odd = extractvalue {<4 x i32>, <4 x i32>} %parts, 1
  call void @show(<4 x i32> %odd)
  %two = call <2 x i32> @llvm.vector.extract(<4 x i32> %y, i64 2)
  %inserted = call <8 x i32> @llvm.vector.insert(<8 x i32> %long, <2 x i32> %two, i64 4)
  call void @show_eight(<8 x i32> %inserted)
  %spliced = call <4 x i32> @llvm.vector.splice.v4i32(<4 x i32> %x, <4 x i32> %y, i32 -1)
  call void @show(<4 x i32> %spliced)
  ret void
}

define void @access(i8 %start, i8 %end, <4 x i1> %flip, <4 x i32> %x) noinline {
  %active = call <4 x i1> @llvm.get.active.lane.mask(i8 %start, i8 %end)
  %mask = xor <4 x i1> %active, %flip
  %loaded = call <4 x i32> @llvm.masked.load(ptr align 4 @numbers, <4 x i1> %mask, <4 x i32> %x)
  call void @show(<4 x i32> %loaded)
  %expanded = call <4 x i32> @llvm.masked.expandload(ptr @numbers, <4 x i1> %mask, <4 x i32> %x)
  call void @show(<4 x i32> %expanded)
  %valid = getelementptr i32, ptr @numbers, <4 x i32> <i32 7, i32 5, i32 7, i32 4>
  %pointers = select <4 x i1> %mask, <4 x ptr> %valid, <4 x ptr> zeroinitializer
  %gathered = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %pointers, <4 x i1> %mask, <4 x i32> %x)
  call void @show(<4 x i32> %gathered)
  call void @llvm.masked.scatter(<4 x i32> %loaded, <4 x ptr> align 4 %pointers, <4 x i1> %mask)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %gathered, ptr @numbers, i32 4, <4 x i1> %mask)
  call void @show_numbers()
  call void @llvm.masked.compressstore(<4 x i32> %x, ptr @numbers, <4 x i1> %mask)
  call void @show_numbers()
  ret void
}

declare <4 x i32> @llvm.vector.splice.v4i32(<4 x i32>, <4 x i32>, i32)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, i32, <4 x i1>)

define i32 @main() {
  %x = call <4 x i32> @llvm.stepvector()
  %y = add <4 x i32> %x, splat (i32 4)
  %long = load <8 x i32>, ptr @numbers, align 4
  call void @rearrange(<4 x i32> %x, <4 x i32> %y, <8 x i32> %long)
  call void @access(i8 5, i8 8, <4 x i1> zeroinitializer, <4 x i32> %x)
  call void @access(i8 9, i8 8, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, <4 x i32> %y)
  call void @access(i8 1, i8 200, <4 x i1> <i1 1, i1 0, i1 0, i1 0>, <4 x i32> %x)
  ret i32 0
}
