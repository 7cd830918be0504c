// A traced build is valid IR, lists its sites, and prints what a plain one does.
//
// REQUIRES: x86-64-v3
// DEFINE: %{build} = %clangxx -w -march=x86-64-v3 -ffp-contract=off %s
// DEFINE: %{traced} = %{build} -g -fplugin=%plugin -fpass-plugin=%plugin -mllvm -bmoa-trace=%t.json
// RUN: %{build} -o %t.plain && %t.plain > %t.out
// RUN: %{traced} -O0 -S -emit-llvm -o - | opt -passes=verify -disable-output
// RUN: jq -c 'map(.key) | sort' %t.json > %t.keys
// RUN: %{traced} -O2 -o %t %build/lib/bmoa/x86_64/libbmoa-trace.a && %t | diff %t.out -
// RUN: jq -c 'map(.key) | sort' %t.json | diff %t.keys -
// RUN: jq -r '.[] | select(.kind < 3) | "\(.function) \(.operation) \(.result[1])"' %t.json | FileCheck %s
#include <immintrin.h>

extern "C" int printf(const char *, ...);
extern "C" _Complex double cexp(_Complex double);
extern "C" long double sinl(long double);

// CHECK-DAG: lanes fmul 8
float lanes(float x) {
  return _mm256_mul_ps(_mm256_set1_ps(x), _mm256_set1_ps(0.1F))[3];
}

// CHECK-DAG: wide sinl 1
long double wide(long double x) {
  if (x > 100)
    throw x;
  return sinl(x) / 3;
}

// CHECK-DAG: whole fptoui 1
__attribute__((const)) unsigned char whole(_Float16 x) {
  return (unsigned char)x;
}

int main(int count, char **) {
  double row[count + 1];
  row[count] = __imag__ cexp(count * 0.5i);
  printf("%a %a %d\n", lanes(count), row[count], whole(count * 7.5F));
  try {
    printf("%La\n", wide(count));
    printf("%La\n", wide(count * 1000));
  } catch (long double thrown) {
    printf("caught %La\n", thrown);
  }
}
