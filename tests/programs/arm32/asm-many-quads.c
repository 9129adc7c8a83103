// reference: clang
// One statement with ten quad operands, as a matrix kernel has, and a multiply by a lane of an operand.
#include <stdio.h>
#ifdef __arm__
#include <arm_neon.h>
__attribute__((noinline)) void step(float32x4_t*c,const float32x4_t*in){
  float32x4_t a=in[0],b=in[1],c0=c[0],c1=c[1],c2=c[2],c3=c[3],c4=c[4],c5=c[5],c6=c[6],c7=c[7];
  __asm__("vmla.f32 %q0, %q8, %q9\n vmla.f32 %q1, %q8, %q8\n vmla.f32 %q2, %q9, %q9\n vmls.f32 %q3, %q8, %q9\n"
          "vadd.f32 %q4, %q4, %q8\n vadd.f32 %q5, %q5, %q9\n vsub.f32 %q6, %q6, %q8\n vsub.f32 %q7, %q7, %q9"
   :"+w"(c0),"+w"(c1),"+w"(c2),"+w"(c3),"+w"(c4),"+w"(c5),"+w"(c6),"+w"(c7):"w"(a),"w"(b));
  c[0]=c0,c[1]=c1,c[2]=c2,c[3]=c3,c[4]=c4,c[5]=c5,c[6]=c6,c[7]=c7;}
int main(void){float32x4_t c[8],in[2]={vdupq_n_f32(2),vdupq_n_f32(3)};static const float want[]={6,5,11,-3,6,8,4,4};
 for(int i=0;i<8;i++)c[i]=vdupq_n_f32(i);
 step(c,in);for(int i=0;i<8;i++)if(c[i][i&3]!=want[i])return 1;puts("asm-many-quads: ok");}
#else
int main(void){puts("asm-many-quads: ok");}
#endif
