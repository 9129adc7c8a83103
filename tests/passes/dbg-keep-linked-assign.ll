; rulec opt --passes redundant-dbg-inst-elim
; An assign record linked to a store stays, both when it repeats the current value and
; when the next record overwrites it.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 11,
; CHECK-NOT: #dbg_
; CHECK: store i32 11,
; CHECK-NOT: #dbg_
; CHECK: #dbg_assign(i32 11,
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 12,
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 1)
; CHECK-NOT: #dbg_
; CHECK: ret void

declare void @step(i32)

define void @f(ptr %p) !dbg !5 {
entry:
    #dbg_value(i32 11, !10, !DIExpression(), !20)
  store i32 11, ptr %p, align 4, !DIAssignID !30
    #dbg_assign(i32 11, !10, !DIExpression(), !30, ptr %p, !DIExpression(), !20)
    #dbg_value(i32 12, !10, !DIExpression(), !20)
  call void @step(i32 1)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 2, type: !7)
!20 = !DILocation(line: 7, column: 3, scope: !5)
!30 = distinct !DIAssignID()
