; rulec opt --passes openmp-opt --pass-remarks openmp-opt --openmp-print-icv-values
; The hoisted call takes the line of the branch, and the records of the deleted ones stay where they were.

declare i32 @omp_get_level()

define i32 @f(i1 %c) !dbg !5 {
  br i1 %c, label %left, label %right, !dbg !7
left:
    #dbg_value(i32 0, !6, !DIExpression(), !7)
  %a = call i32 @omp_get_level(), !dbg !DILocation(line: 3, column: 5, scope: !5)
  ret i32 %a
right:
  %b = call i32 @omp_get_level(), !dbg !DILocation(line: 4, column: 6, scope: !5)
    #dbg_value(i32 %b, !6, !DIExpression(), !7)
  ret i32 %b
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "m.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 2, type: !3)
!7 = !DILocation(line: 2, scope: !5)
!8 = !{i32 7, !"openmp", i32 51}
