; rulec opt --passes redundant-dbg-inst-elim,dce --verify-each-debuginfo-preserve --debugify-fail
; status 1
; Deleting a redundant record loses nothing. Deleting the load loses the last value of `x`.

define void @f(ptr %p) !dbg !5 {
    #dbg_value(i32 0, !6, !DIExpression(), !7)
    #dbg_value(i32 1, !6, !DIExpression(), !7)
  %v = load i32, ptr %p, !dbg !7
    #dbg_value(i32 %v, !6, !DIExpression(), !7)
  ret void, !dbg !7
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
