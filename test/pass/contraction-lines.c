// Either the product's line or the sum's is enough, also where a header holds the operations.
//
// DEFINE: %{cc} = %clang %with_policy %t -S -o - %s
// RUN: printf '[contraction]\nline:%s:%%d\n' 25 36 > %t
// RUN: %{cc} %x86 -O2 -ffp-contract=fast | FileCheck %s --check-prefixes=CHECK,SIMD
// RUN: %{cc} %a64 -O2 -ffp-contract=fast | FileCheck %s --check-prefixes=CHECK,SIMD
// RUN: %{cc} %x86 -O0 -ffp-contract=on | FileCheck %s
// RUN: printf '[contraction]\nline:%s:%%d\n' 26 37 > %t
// RUN: %{cc} %x86 -O2 -ffp-contract=fast | FileCheck %s --check-prefixes=CHECK,SIMD
// RUN: %{cc} %a64 -O0 -ffp-contract=on | FileCheck %s
// RUN: %{cc} %x86 -O2 -ffp-contract=on -frounding-math | FileCheck %s

#ifdef __x86_64__
#include <xmmintrin.h>
typedef __m128 Vector;
#define MUL _mm_mul_ps
#define ADD _mm_add_ps
#else
#include <arm_neon.h>
typedef float32x4_t Vector;
#define MUL vmulq_f32
#define ADD vaddq_f32
#endif
double scalar(double a, double b, double c) {
  return a * b
         + c;
}
// CHECK-LABEL: scalar:
// CHECK: {{vmulsd|fmul d}}

// CHECK-LABEL: scalar_neighbour:
// CHECK: {{vfmadd|fmadd d}}
double scalar_neighbour(double a, double b, double c) { return a * b + c; }

Vector simd(Vector a, Vector b, Vector c) {
  Vector product = MUL(a, b);
  return ADD(product, c);
}
// SIMD-LABEL: simd:
// SIMD: {{vmulps|fmul v}}

// SIMD-LABEL: simd_neighbour:
// SIMD: {{vfmadd|fmla v}}
Vector simd_neighbour(Vector a, Vector b, Vector c) { return ADD(MUL(a, b), c); }
