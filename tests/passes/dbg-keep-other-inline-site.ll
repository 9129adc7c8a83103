; rulec opt --passes redundant-dbg-inst-elim
; Two inlined copies of one source variable are two variables.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 11,
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 12,
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 1)
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 12,
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 2)
; CHECK-NOT: #dbg_
; CHECK: ret void

declare void @step(i32)

define void @f() !dbg !5 {
entry:
    #dbg_value(i32 11, !13, !DIExpression(), !22)
    #dbg_value(i32 12, !13, !DIExpression(), !23)
  call void @step(i32 1)
    #dbg_value(i32 12, !13, !DIExpression(), !22)
  call void @step(i32 2)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "leaf", scope: !1, file: !1, line: 20, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !DILocalVariable(name: "n", scope: !6, file: !1, line: 21, type: !7)
!22 = !DILocation(line: 21, column: 3, scope: !6, inlinedAt: !24)
!23 = !DILocation(line: 21, column: 3, scope: !6, inlinedAt: !25)
!24 = distinct !DILocation(line: 9, column: 3, scope: !5)
!25 = distinct !DILocation(line: 10, column: 3, scope: !5)
