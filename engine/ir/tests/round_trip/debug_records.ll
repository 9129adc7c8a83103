; Every kind of debug record.
define void @f(i32 %x) !dbg !3 {
  %slot = alloca i32, !DIAssignID !7
    #dbg_assign(i32 %x, !4, !DIExpression(), !7, ptr %slot, !DIExpression(), !6)
    #dbg_assign(i32 poison, !4, !DIExpression(), !7, !{}, !DIExpression(), !6)
    #dbg_declare(ptr %slot, !4, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !6)
    #dbg_value(!DIArgList(i32 %x, i32 %later), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !6)
    #dbg_value(!DIArgList(), !4, !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_stack_value), !6)
    #dbg_value(!9, !4, !DIExpression(), !DILocation(line: 9, scope: !3))
    #dbg_label(!8, !6)
  %later = add i32 %x, 1, !dbg !6
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, enums: !{!10})
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition | DISPFlagOptimized)
!4 = !DILocalVariable(name: "x", scope: !3, type: !5)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocation(line: 2, column: 3, scope: !3)
!7 = distinct !DIAssignID()
!8 = !DILabel(scope: !3, name: "again", file: !1, line: 4)
!9 = !{}
!10 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !{!11, !12}, templateParams: !{!13})
!11 = !DIEnumerator(name: "low", value: -1)
!12 = !DIEnumerator(name: "high", value: 340282366920938463463374607431768211455, isUnsigned: true)
!13 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "T", value: !"vector")
