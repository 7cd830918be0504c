// What an intrinsic defines is no permission: with everything off, the code is the compiler's own.
//
// RUN: printf '[*]\nsrc:*\n' > %t.off
// DEFINE: %{cc} = %clang %x86 -mavx512f -O2 -ffp-contract=off -S %s
// RUN: %{cc} -o %t.plain
// RUN: %{cc} %with_policy %t.off -o - | diff %t.plain -
// RUN: %{cc} -ffast-math %with_policy %t.off -emit-llvm -o - | FileCheck %s
#include <immintrin.h>

// CHECK: call reassoc float @llvm.vector.reduce.fadd
float total(__m512 a) { return _mm512_reduce_add_ps(a); }
// CHECK: call reassoc double @llvm.vector.reduce.fmul
double product(__m512d a) { return _mm512_reduce_mul_pd(a); }
// CHECK: call nnan {{.*}}float @llvm.vector.reduce.fmax
float largest(__m512 a) { return _mm512_reduce_max_ps(a); }
