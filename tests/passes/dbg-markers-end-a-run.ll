; rulec opt --passes redundant-dbg-inst-elim
; A label or a declaration shields the values before it. Equal nodes with two numbers are one variable.

; CHECK-LABEL: define void @f(
; CHECK-NEXT: #dbg_value(i32 1,
; CHECK-NEXT: #dbg_label(
; CHECK-NEXT: #dbg_value(i32 2,
; CHECK-NEXT: #dbg_declare(ptr %p,
; CHECK-NEXT: #dbg_value(i32 4,
; CHECK-NEXT: ret void

define void @f(ptr %p) !dbg !5 {
    #dbg_value(i32 1, !6, !DIExpression(), !7)
    #dbg_label(!8, !7)
    #dbg_value(i32 2, !6, !DIExpression(), !7)
    #dbg_declare(ptr %p, !9, !DIExpression(), !7)
    #dbg_value(i32 3, !6, !DIExpression(), !7)
    #dbg_value(i32 4, !10, !DIExpression(), !7)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "m.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 2, type: !3)
!7 = !DILocation(line: 2, scope: !5)
!8 = !DILabel(scope: !5, name: "again", file: !1, line: 3)
!9 = !DILocalVariable(name: "y", scope: !5, file: !1, line: 2, type: !3)
!10 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 2, type: !3)
