// REQUIRES: x86-64-v3
// RUN: %shadowed %clang %s -march=x86-64-v3
// RUN: env KINDS=wide LEVELS=-O3 %shadowed %clang %S/vectors.c -march=x86-64-v3 -Wno-psabi -Rpass=loop-vectorize 2>&1 | FileCheck %s
// CHECK: vectors.c:14:3: remark: vectorized loop
#include "expect.h"
#include <immintrin.h>

NOINLINE static void sse(__m128 a, __m128 b, __m128d c) {
  EXPECT(_mm_hadd_ps(a, b)[3], "9/7");
  EXPECT(_mm_hsub_pd(c, c)[0], "-1/3");
  EXPECT(_mm_addsub_ps(a, b)[0], "4/21");
  EXPECT(_mm_min_ps(a, b)[1], "2/7");
  EXPECT(_mm_max_ss(b, a)[1], "2/7");
  EXPECT(_mm_max_sd(c, c + lost())[0], "100000000000000000003/300000000000000000000");
  EXPECT(_mm_dp_ps(a, b, 0x31)[0], "5/21");
  EXPECT(_mm_rcp_ps(a)[1], "3/2");
  EXPECT(_mm_rsqrt_ss(a * a)[0], "3");
  EXPECT(_mm_sqrt_sd(c, c * c)[0], "1/3");
  EXPECT(_mm_insert_ps(a, b, 0x90)[1], "4/7");
  EXPECT(_mm_movehl_ps(a, b)[0], "4/7");
  EXPECT(_mm_cvtpd_ps(c)[1], "2/3");
  EXPECT(_mm_cvtps_pd(a)[1], "2/3 ~50");
  EXPECT(_mm_floor_pd(_mm_set1_pd(5 - lost()))[1], "4");
  EXPECT_TRUE(_mm_cvttsd_si32(_mm_set1_pd(5 - lost())) == 4);
  EXPECT_TRUE(_mm_cvtsi128_si32(_mm_cvtpd_epi32(_mm_set1_pd(2.5 + lost()))) == 3);
  EXPECT_TRUE(_mm_comigt_sd(c + lost(), c));
  EXPECT_TRUE(_mm_movemask_pd(_mm_set_pd(0 - lost(), 1)) == 2);
  EXPECT_TRUE(_mm_movemask_pd(_mm_cmplt_sd(c, c + lost())) == 1);

  __m128 sign = _mm_set1_ps(-0.0f), larger = _mm_cmpgt_ps(a, _mm_set1_ps(0.5f));
  EXPECT(_mm_xor_ps(a, sign)[1], "-2/3");
  EXPECT(_mm_andnot_ps(sign, -a)[1], "2/3");
  __m128 picked = _mm_or_ps(_mm_and_ps(larger, a), _mm_andnot_ps(larger, b));
  EXPECT(picked[0], "1/7");
  EXPECT(picked[1], "2/3");
  EXPECT(_mm_blendv_ps(a, b, larger)[1], "2/7");
  EXPECT(_mm_castpd_ps(_mm_unpackhi_pd(_mm_castps_pd(a), _mm_castps_pd(b)))[3], "5/7");
  EXPECT(_mm_castsi128_ps(_mm_srli_si128(_mm_castps_si128(a), 4))[0], "2/3");
}

NOINLINE static void avx(__m256d a, float *values) {
  EXPECT(_mm256_hadd_pd(a, a * a)[3], "41/9");
  EXPECT(_mm256_fmadd_pd(a, a, a)[1], "10/9");
  EXPECT(_mm256_fmaddsub_pd(a, a, a)[0], "-2/9");
  EXPECT(_mm256_permute2f128_pd(a, a, 1)[0], "4/3");
  volatile int two = 2;
  EXPECT(_mm256_permutevar_pd(a, _mm256_set1_epi64x(two))[2], "5/3");
  EXPECT(_mm256_permutevar8x32_ps(_mm256_loadu_ps(values), _mm256_set1_epi32(two))[7], "2/7");
  EXPECT(_mm256_i32gather_ps(values, _mm256_set1_epi32(two + 1), 4)[5], "3/7");
  __m128i mask = _mm_set_epi32(0, 0, -two, 0);
  _mm_maskstore_ps(values, mask, _mm_maskload_ps(values + 4, mask));
  EXPECT(values[1], "5/7");
  EXPECT(values[2], "2/7");
}

// As Eigen writes them.
NOINLINE static void assembly(__m256d a, __m256d b) {
  __m256d least;
  __asm__("vminpd %[a], %[b], %[least]" : [least] "=x"(least) : [a] "x"(a), [b] "x"(b));
  __asm__("vfmadd231pd %[a], %[b], %[sum]" : [sum] "+x"(least) : [a] "x"(a), [b] "x"(b));
  __asm__("" : "+x"(least));
  __asm__ volatile("" : "+x,m"(least) : : "memory");
  __asm__ volatile("# comment" : : "x"(least));
  EXPECT(least[1], "10/21");
}

int main(void) {
  float values[8];
  for (int i = 0; i < 8; i++)
    values[i] = ratiof(i, 7);
  __m128 counts = _mm_setr_ps(1, 2, 4, 5);
  sse(counts / 3, counts / 7, _mm_setr_pd(1, 2) / 3);
  avx(_mm256_cvtps_pd(counts) / 3, values);
  assembly(_mm256_cvtps_pd(counts) / 3, _mm256_cvtps_pd(counts) / 7);
}
