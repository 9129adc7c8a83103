; rulec compile no-rule-matches.ll --target ../targets/mips32
define float @square(float %x) {
  %square = fmul float %x, %x
  ret float %square
}
