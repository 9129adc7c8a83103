; rulec compile scalable-vector.ll --target arm32
define void @copy(ptr %from, ptr %to) {
  %value = load <vscale x 4 x i32>, ptr %from
  store <vscale x 4 x i32> %value, ptr %to
  ret void
}
