; rulec opt --pipelines own.toml --passes tidy --print-after sroa
; A pipeline from a file may contain another.

define i32 @copy(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %unused = add i32 %x, 1
  %result = load i32, ptr %slot
  ret i32 %result
}
