// Every form of fused instruction is split into what the strict build computes, signs of zeros
// included. If one were not, no function could be named.
//
// In ISO C, __GCC_IEC_559 is 0 while contraction is on. That lets the test choose the instructions.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: gcc %v3 -std=c11 -ffp-contract=fast -S %s -o - | grep 'vfnmsub231sd.*(%rsp)'
// RUN: %deviates --depth function -- gcc %v3 -std=c11 -ffp-contract=fast %s | FileCheck %s
// CHECK: contraction in 'all_forms'
#include <immintrin.h>
#include <stdio.h>

#if __GCC_IEC_559
#define COMPUTE(instruction, strictly) d = strictly
#else
#define COMPUTE(instruction, strictly)                                                             \
  __asm__(instruction "\t%2, %1, %0" : "+x"(d) : "x"(s), "m"(m))
#endif

#define FORM(type, instruction, strictly)                                                          \
  {                                                                                                \
    type d = (type){0} + a, s = (type){0} + b;                                                     \
    volatile type m = (type){0} + c;                                                               \
    COMPUTE(instruction, strictly);                                                                \
    unsigned words[sizeof d / sizeof(unsigned)];                                                   \
    __builtin_memcpy(words, &d, sizeof d);                                                         \
    for (unsigned i = 0; i < sizeof d / sizeof(unsigned); i++)                                     \
      sum = (31 * sum + words[i]) % 1000003;                                                       \
  }
#define ORDERS(type, name, suffix, formula)                                                        \
  FORM(type, name "132" suffix, formula(d *m, s))                                                  \
  FORM(type, name "213" suffix, formula(s *d, m))                                                  \
  FORM(type, name "231" suffix, formula(s *m, d))
#define MADD(product, addend) product + addend
#define MSUB(product, addend) product - addend
#define NMADD(product, addend) addend - product
#define NMSUB(product, addend) -(product) - addend
#define SIGNS(type, suffix)                                                                        \
  ORDERS(type, "vfmadd", suffix, MADD)                                                             \
  ORDERS(type, "vfmsub", suffix, MSUB)                                                             \
  ORDERS(type, "vfnmadd", suffix, NMADD)                                                           \
  ORDERS(type, "vfnmsub", suffix, NMSUB)
#define SUBADD(product, addend) _mm256_addsub_pd(product, -addend)

__attribute__((noipa)) static unsigned all_forms(float a, float b, float c) {
  unsigned long sum = 0;
  SIGNS(float, "ss")
  SIGNS(double, "sd")
  SIGNS(__m128, "ps")
  SIGNS(__m256d, "pd")
  ORDERS(__m256, "vfmaddsub", "ps", _mm256_addsub_ps)
  ORDERS(__m256d, "vfmsubadd", "pd", SUBADD)
  return sum;
}

int main(void) {
  printf("rounded %u\n", all_forms(1.1F, 0.3F, 0.7F));
  printf("cancelled %u\n", all_forms(1, 1, 1));
  printf("zeros %u\n", all_forms(0, 0, 0));
}
