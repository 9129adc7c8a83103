// reference: clang
// Float and vector operands of inline assembly: integers in VFP registers, and vectors beside clobbers of the high quads.
#include <stdio.h>
#ifdef __arm__
#include <arm_neon.h>
#define NI __attribute__((noinline))
NI int nearest(float x){int r;__asm__("vcvtr.s32.f32 %0, %1":"=t"(r):"t"(x));return r;}
NI int32x4_t lanes(float32x4_t v){int32x4_t r;for(int i=0;i<4;i++){int t;float x=v[i];__asm__("vcvtr.s32.f32 %0, %1":"=t"(t):"t"(x));r[i]=t;}return r;}
// A kernel keeps its accumulators in q8 to q15 and takes its inputs in whatever is left.
NI float32x4_t kernel(float32x4_t a,float32x4_t b){float32x4_t r;
  __asm__("vmul.f32 q8, %q1, %q2\n vadd.f32 q15, %q1, %q2\n vadd.f32 %q0, q8, q15":"=w"(r):"w"(a),"w"(b):"q8","q9","q10","q11","q12","q13","q14","q15");return r;}
int main(void){float32x4_t a={1.5f,2.5f,-3.75f,4},b={2,2,2,2};
 if(nearest(2.5f)!=2||lanes(a)[2]!=-4||kernel(a,b)[3]!=14)return 1;puts("asm-float-registers: ok");}
#else
int main(void){puts("asm-float-registers: ok");}
#endif
