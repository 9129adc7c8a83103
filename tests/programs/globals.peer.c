__attribute__((common)) int common;
__attribute__((visibility("hidden"))) int hidden = 9;
int replaced = 2;

int replaced_function(void) { return 2; }
