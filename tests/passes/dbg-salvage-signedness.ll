; rulec opt --passes dce
; DWARF computes on signed values as wide as an address, with narrow operands zero-extended. So a bare DW_OP_lt is not
; `icmp ult`, and a bare DW_OP_ge, DW_OP_div or DW_OP_shra is not the signed operation of an i32 on a 64-bit target.
; Each record has to convert its operands first, or be unavailable.
; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_lt
; CHECK-NOT: DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_ge
; CHECK-NOT: !DIExpression(DW_OP_consts, 4, DW_OP_div
; CHECK-NOT: !DIExpression(DW_OP_constu, 2, DW_OP_shra
; CHECK: ret void
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(i64 %a, i64 %b, i32 %c, i32 %d) !dbg !5 {
  %below = icmp ult i64 %a, %b
    #dbg_value(i1 %below, !10, !DIExpression(), !20)
  %least = icmp sge i32 %c, %d
    #dbg_value(i1 %least, !11, !DIExpression(), !20)
  %quarter = sdiv i32 %c, 4
    #dbg_value(i32 %quarter, !12, !DIExpression(), !20)
  %shifted = ashr i32 %c, 2
    #dbg_value(i32 %shifted, !13, !DIExpression(), !20)
  ret void, !dbg !20
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DIBasicType(name: "_Bool", size: 8, encoding: DW_ATE_boolean)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DILocalVariable(name: "below", scope: !5, file: !1, line: 2, type: !6)
!11 = !DILocalVariable(name: "least", scope: !5, file: !1, line: 3, type: !6)
!12 = !DILocalVariable(name: "quarter", scope: !5, file: !1, line: 4, type: !7)
!13 = !DILocalVariable(name: "shifted", scope: !5, file: !1, line: 5, type: !7)
!20 = !DILocation(line: 7, column: 3, scope: !5)
