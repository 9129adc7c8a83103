; rulec opt --passes redundant-dbg-inst-elim
; Records for different halves of a variable neither overwrite nor repeat each other, even
; when the value is the same.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 11,
; CHECK-SAME: DW_OP_LLVM_fragment, 0, 32)
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(i32 11,
; CHECK-SAME: DW_OP_LLVM_fragment, 32, 32)
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 1)
; CHECK-NOT: #dbg_
; CHECK: ret void

declare void @step(i32)

define void @f() !dbg !5 {
entry:
    #dbg_value(i32 11, !12, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !20)
    #dbg_value(i32 11, !12, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !20)
  call void @step(i32 1)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DIBasicType(name: "long long", size: 64, encoding: DW_ATE_signed)
!12 = !DILocalVariable(name: "wide", scope: !5, file: !1, line: 4, type: !8)
!20 = !DILocation(line: 7, column: 3, scope: !5)
