; rulec opt --passes peephole
; The rules reach vectors, floats and intrinsics. Aggregates are looked through.

define <4 x i16> @vector(<4 x i16> %v) {
  %wide = zext <4 x i16> %v to <4 x i32>
  %sum = add <4 x i32> %wide, splat (i32 3)
  %narrow = trunc <4 x i32> %sum to <4 x i16>
  %same = shufflevector <4 x i16> %narrow, <4 x i16> poison, <4 x i32> <i32 0, i32 poison, i32 2, i32 3>
  ret <4 x i16> %same
}

define float @lane(float %x, float %y) {
  %a = insertelement <2 x float> poison, float %x, i64 0
  %b = insertelement <2 x float> %a, float %y, i64 1
  %first = extractelement <2 x float> %b, i64 0
  %negated = fneg float %first
  %sum = fadd float %y, %negated
  ret float %sum
}

define i32 @intrinsics(i32 %x, i32 %y) {
  %left = shl i32 %x, 5
  %right = lshr i32 %x, 27
  %rotated = or i32 %left, %right
  %less = icmp ult i32 %rotated, %y
  %least = select i1 %less, i32 %rotated, i32 %y
  ret i32 %least
}

define { i64, ptr } @aggregate({ i64, ptr } %pair) {
  %a = extractvalue { i64, ptr } %pair, 0
  %b = extractvalue { i64, ptr } %pair, 1
  %half = insertvalue { i64, ptr } poison, i64 %a, 0
  %whole = insertvalue { i64, ptr } %half, ptr %b, 1
  ret { i64, ptr } %whole
}

define <2 x i32> @constant_lanes() {
  %a = insertelement <2 x i32> poison, i32 1, i64 0
  %b = insertelement <2 x i32> %a, i32 2, i64 1
  ret <2 x i32> %b
}

declare { i64, i64 } @make(i32)

; What every edge does is done once, after the phi.
define { i64, i64 } @merged(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %l = call { i64, i64 } @make(i32 0)
  %l0 = extractvalue { i64, i64 } %l, 0
  %l1 = extractvalue { i64, i64 } %l, 1
  br label %join
right:
  %r = call { i64, i64 } @make(i32 1)
  %r0 = extractvalue { i64, i64 } %r, 0
  %r1 = extractvalue { i64, i64 } %r, 1
  br label %join
join:
  %first = phi i64 [ %l0, %left ], [ %r0, %right ]
  %second = phi i64 [ %l1, %left ], [ %r1, %right ]
  %half = insertvalue { i64, i64 } poison, i64 %first, 0
  %whole = insertvalue { i64, i64 } %half, i64 %second, 1
  ret { i64, i64 } %whole
}
