; rulec opt --passes redundant-dbg-inst-elim
; Argument lists are compared operand by operand: the exact repeat goes, the one with
; swapped operands stays.

; CHECK-LABEL: define {{.*}}@f(
; CHECK-SAME: i32 [[A:%[^ ,)]+]], i32 [[B:%[^ ,)]+]])
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(!DIArgList(i32 [[A]], i32 [[B]]),
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 1)
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 2)
; CHECK-NOT: #dbg_
; CHECK: #dbg_value(!DIArgList(i32 [[B]], i32 [[A]]),
; CHECK-NOT: #dbg_
; CHECK: call void @step(i32 3)
; CHECK-NOT: #dbg_
; CHECK: ret void

declare void @step(i32)

define void @f(i32 %a, i32 %b) !dbg !5 {
entry:
    #dbg_value(!DIArgList(i32 %a, i32 %b), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !20)
  call void @step(i32 1)
    #dbg_value(!DIArgList(i32 %a, i32 %b), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !20)
  call void @step(i32 2)
    #dbg_value(!DIArgList(i32 %b, i32 %a), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !20)
  call void @step(i32 3)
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
