; rulec compile refused-feature.ll
target triple = "armv7-unknown-linux-gnueabihf"

define void @f() "target-features"="+neon,+strict-align" {
  ret void
}
