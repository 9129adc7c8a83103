; Debug information and attributes as LLVM 15 wrote them.
define void @f(i32 %x, ptr nocapture readonly %p) argmemonly !dbg !3 {
  %slot = alloca i32, !DIAssignID !7
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  call void @llvm.dbg.assign(metadata i32 %x, metadata !4, metadata !DIExpression(), metadata !7, metadata ptr %slot, metadata !DIExpression()), !dbg !6
  call void @llvm.dbg.declare(metadata ptr %slot, metadata !4, metadata !DIExpression()), !dbg !6
  tail call void @llvm.dbg.value(metadata !DIArgList(i32 %x), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0)) nounwind, !dbg !6
  call void @llvm.dbg.addr(metadata ptr %p, metadata !4, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 16)), !dbg !6
  call void @llvm.dbg.label(metadata !8), !dbg !6
  ret void
}

declare void @llvm.dbg.assign(metadata, metadata, metadata, metadata, metadata, metadata)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)
declare void @llvm.dbg.label(metadata)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture)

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
