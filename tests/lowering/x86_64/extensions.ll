; features: +sse41, +bmi2
; The window rules of the features.

; fires: rotate_copy[ROLQ]
define i64 @fshl_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 5)
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: rotate_copy[RORQ]
define i64 @fshr_q(i64 %a, i64 %b, ptr %p) nounwind {
  %r = call i64 @llvm.fshr.i64(i64 %a, i64 %a, i64 5)
  store volatile i64 %r, ptr %p
  ret i64 %a
}

; fires: rotate_copy[ROLL]
define i32 @fshl_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 5)
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: rotate_copy[RORL]
define i32 @fshr_l(i32 %a, i32 %b, ptr %p) nounwind {
  %r = call i32 @llvm.fshr.i32(i32 %a, i32 %a, i32 5)
  store volatile i32 %r, ptr %p
  ret i32 %a
}

; fires: commute_more[PMULLD]
define <4 x i32> @pmulld(<4 x i32> %a, <4 x i32> %b, ptr %p) nounwind {
  %r = mul <4 x i32> %a, %b
  store volatile <4 x i32> %r, ptr %p
  ret <4 x i32> %a
}

; fires: commute_more[PMINSB]
define <16 x i8> @pminsb(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %r = call <16 x i8> @llvm.smin.v16i8(<16 x i8> %a, <16 x i8> %b)
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_more[PMAXSB]
define <16 x i8> @pmaxsb(<16 x i8> %a, <16 x i8> %b, ptr %p) nounwind {
  %r = call <16 x i8> @llvm.smax.v16i8(<16 x i8> %a, <16 x i8> %b)
  store volatile <16 x i8> %r, ptr %p
  ret <16 x i8> %a
}

; fires: commute_more[PMINSD]
define <4 x i32> @pminsd(<4 x i32> %a, <4 x i32> %b, ptr %p) nounwind {
  %r = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %a, <4 x i32> %b)
  store volatile <4 x i32> %r, ptr %p
  ret <4 x i32> %a
}

; fires: commute_more[PMAXSD]
define <4 x i32> @pmaxsd(<4 x i32> %a, <4 x i32> %b, ptr %p) nounwind {
  %r = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %a, <4 x i32> %b)
  store volatile <4 x i32> %r, ptr %p
  ret <4 x i32> %a
}

; fires: commute_more[PMINUW]
define <8 x i16> @pminuw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.umin.v8i16(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_more[PMAXUW]
define <8 x i16> @pmaxuw(<8 x i16> %a, <8 x i16> %b, ptr %p) nounwind {
  %r = call <8 x i16> @llvm.umax.v8i16(<8 x i16> %a, <8 x i16> %b)
  store volatile <8 x i16> %r, ptr %p
  ret <8 x i16> %a
}

; fires: commute_more[PMINUD]
define <4 x i32> @pminud(<4 x i32> %a, <4 x i32> %b, ptr %p) nounwind {
  %r = call <4 x i32> @llvm.umin.v4i32(<4 x i32> %a, <4 x i32> %b)
  store volatile <4 x i32> %r, ptr %p
  ret <4 x i32> %a
}

; fires: commute_more[PMAXUD]
define <4 x i32> @pmaxud(<4 x i32> %a, <4 x i32> %b, ptr %p) nounwind {
  %r = call <4 x i32> @llvm.umax.v4i32(<4 x i32> %a, <4 x i32> %b)
  store volatile <4 x i32> %r, ptr %p
  ret <4 x i32> %a
}
