; rulec opt --passes sroa,peephole
; The first bytes of a value are its highest.

target datalayout = "E-p:32:32"

@table = constant [4 x i8] c"\01\02\03\04"

define i8 @first_byte(i32 %whole) {
  %slot = alloca i32
  store i32 %whole, ptr %slot
  %first = load i8, ptr %slot
  ret i8 %first
}

; It gives 0x0203.
define i16 @middle_of_table() {
  %middle = load i16, ptr getelementptr (i8, ptr @table, i32 1), align 1
  ret i16 %middle
}
