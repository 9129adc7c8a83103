; rulec opt --passes debugify,check-debugify --debugify-fail
; status 1
; A killed variable is present. One that is only declared, or has a value of the wrong size, is missing.

define void @f(ptr %p) !dbg !5 {
  %v = load i32, ptr %p, !range !{i32 0, i32 2}
    #dbg_value(i32 poison, !10, !DIExpression(), !7)
    #dbg_value(double 0.0, !11, !DIExpression(), !7)
    #dbg_value(i8 0, !12, !DIExpression(), !7)
    #dbg_value(i64 0, !13, !DIExpression(), !7)
    #dbg_declare(ptr %p, !14, !DIExpression(), !7)
  store i32 %v, ptr %p, !dbg !DILocation(line: 0, scope: !5)
  ret void, !dbg !7
}

!llvm.debugify = !{!8, !9}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "m.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocation(line: 2, scope: !5)
!8 = !{i32 3}
!9 = !{i32 5}
!10 = !DILocalVariable(name: "1", scope: !5, type: !3)
!11 = !DILocalVariable(name: "2", scope: !5, type: !3)
!12 = !DILocalVariable(name: "3", scope: !5, type: !3)
!13 = !DILocalVariable(name: "4", scope: !5, type: !3)
!14 = !DILocalVariable(name: "5", scope: !5, type: !3)
