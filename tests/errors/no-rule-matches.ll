; rulec compile no-rule-matches.ll --target ../targets/mips32
define fp128 @widen(float %x) {
  %wide = fpext float %x to fp128
  ret fp128 %wide
}
