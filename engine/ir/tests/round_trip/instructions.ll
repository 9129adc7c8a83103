; Every instruction that needs no exceptions, with its flags.
define i32 @integers(i32 %a, i32, ptr %"odd name") {
  %2 = add nuw nsw i32 %a, %0
  sub i32 %2, 1
  %7 = mul nsw i32 %3, -3
  %q = udiv exact i32 %7, %a
  %r = srem i32 %q, 5
  %s = shl nuw i32 %r, 1
  %t = ashr exact i32 %s, 1
  %u = or disjoint i32 %t, 64
  %c = icmp samesign ult i32 %u, 7
  %n = trunc nuw nsw i32 %u to i7
  %z = zext nneg i7 %n to i32
  %f = freeze i32 %z
  %p = ptrtoaddr ptr %"odd name" to i64
  %v = select i1 %c, i32 %f, i32 poison
  ret i32 %v
}

define float @floats(float %x, i1 %c) {
  %a = fadd fast float %x, 1.0
  %b = fmul nnan ninf nsz float %a, %x
  %d = frem reassoc arcp contract afn float %b, %x
  %n = fneg nsz float %d
  %w = fpext nnan float %n to double
  %e = fcmp fast une double %w, 0.0
  %t = fcmp true double %w, 0.0
  %i = fptosi double %w to i16
  %g = uitofp nneg i16 %i to float
  %s = select nnan i1 %e, float %g, float %x
  %r = call nsz float @llvm.fabs(float %s)
  %m = call i16 @llvm.umax(i16 %i, i16 3)
  %k = call i1 @llvm.umax(i1 %c, i1 %t)
  %o = call float @llvm.experimental.constrained.fadd.f32(float %r, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret float %o
}

define <2 x i32> @vectors(<4 x i32> %v, <vscale x 2 x i64> %s, ptr %p, { i8, [2 x i32] } %g) {
  %e = extractelement <4 x i32> %v, i8 1
  %i = insertelement <4 x i32> %v, i32 %e, i64 0
  %h = shufflevector <4 x i32> %i, <4 x i32> %v, <2 x i32> <i32 7, i32 undef>
  %b = shufflevector <vscale x 2 x i64> %s, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %a = getelementptr nusw { i8, [2 x i32] }, ptr %p, <2 x i32> %h, i32 1, i64 1
  %c = icmp eq <2 x ptr> %a, zeroinitializer
  %m = bitcast <2 x i1> %c to i2
  %x = extractvalue { i8, [2 x i32] } %g, 1, 0, !note !0
  %y = insertvalue { i8, [2 x i32] } %g, i32 %x, 1, 1
  ret <2 x i32> %h
}

define void @memory(ptr %p, i16 %n, ...) {
  %a = alloca i32
  %b = alloca [2 x i8], i16 %n, align 8, addrspace(3)
  %l = load volatile i32, ptr %a, !range !1
  %t = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %l, ptr %p seq_cst, align 4
  fence syncscope("singlethread") acq_rel
  %x = cmpxchg weak volatile ptr %p, i32 %l, i32 %t release monotonic, align 4
  %r = atomicrmw volatile uinc_wrap ptr %p, i32 1 monotonic
  %f = atomicrmw fmax ptr %p, float 1.0 seq_cst, align 4
  %v = va_arg ptr %p, double
  musttail call void (ptr, i16, ...) @memory(ptr %p, i16 %n, ...)
  ret void
}

define i32 @control(i32 %x, ptr %f) {
entry:
  switch i32 %x, label %exit [ i32 1, label %loop  i32 -1, label %loop ], !prof !2
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %"the latch" ], [ 0, %entry ]
  %next = notail call coldcc zeroext i32 %f(i32 inreg %i) nounwind [ "deopt"(i32 %i, ptr null), "empty"() ]
  %pair = call { i32, i32 } asm sideeffect alignstack "$0 $1", "=r,=r,=*m,r,~{memory}"(ptr elementtype(i32) %f, i32 %i)
  %out = callbr i32 asm "", "=r,!i"() to label %"the latch" [label %exit]
"the latch":
  br i1 undef, label %loop, label %exit
dead:
  %self = add i32 %self, 1
  unreachable
exit:
  call void @llvm.assume(i1 true) [ "align"(ptr %f, i64 8) ] /* a block comment with } in it */
  ret i32 0
}

!0 = !{}
!1 = !{i32 0, i32 10}
!2 = !{!"branch_weights", !"expected", i32 1, i32 20, i32 300}
