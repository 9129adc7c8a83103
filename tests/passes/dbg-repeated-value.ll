; rulec opt --passes redundant-dbg-inst-elim
; Restating the current value is redundant, even from another source line. Going back to
; an older value is not.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 11,
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 1)
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 2)
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 12,
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 3)
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 11,
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 4)
; CHECK-NOT: #dbg_
; CHECK: ret void

declare void @step(i32)

define void @f() !dbg !5 {
entry:
    #dbg_value(i32 11, !10, !DIExpression(), !20)
  call void @step(i32 1)
    #dbg_value(i32 11, !10, !DIExpression(), !21)
  call void @step(i32 2)
    #dbg_value(i32 12, !10, !DIExpression(), !20)
  call void @step(i32 3)
    #dbg_value(i32 11, !10, !DIExpression(), !20)
  call void @step(i32 4)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 2, type: !7)
!20 = !DILocation(line: 7, column: 3, scope: !5)
!21 = !DILocation(line: 8, column: 3, scope: !5)
