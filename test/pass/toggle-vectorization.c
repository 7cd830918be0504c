// Vectorization of a loop.
//
// The policies name `named`; `neighbour` is the same code and must stay as the flags made it.
// RUN: printf '[vectorization]\nfun:named\n' > %t.off
// RUN: printf '[vectorization]\nfun:named=on\n' > %t.on
// DEFINE: %{off} = %clang -O2 %with_policy %t.off -S -o - %s
// DEFINE: %{on} = %clang -O2 -fno-vectorize -fno-slp-vectorize %with_policy %t.on -S -o - %s
// RUN: %{off} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-OFF
// RUN: %{off} %x86 | FileCheck %s --check-prefix=X86-OFF
// RUN: %{off} %a64 | FileCheck %s --check-prefix=A64-OFF
// RUN: %{on} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-ON
// RUN: %{on} %x86 | FileCheck %s --check-prefix=X86-ON
// RUN: %{on} %a64 | FileCheck %s --check-prefix=A64-ON

void named(float *restrict out, const float *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * 3;
}

void neighbour(float *restrict out, const float *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * 3;
}

// IR-OFF-LABEL: @named(
// IR-OFF-NOT: x float>
// IR-OFF: fmul float
// IR-OFF-NOT: x float>
// IR-OFF-LABEL: @neighbour(
// IR-OFF: fmul <8 x float>

// IR-ON-LABEL: @named(
// IR-ON: fmul <8 x float>
// IR-ON-LABEL: @neighbour(
// IR-ON-NOT: x float>
// IR-ON: fmul float
// IR-ON-NOT: x float>

// X86-OFF-LABEL: named:
// X86-OFF-NOT: vmulps
// X86-OFF: vmulss
// X86-OFF-NOT: vmulps
// X86-OFF-LABEL: neighbour:
// X86-OFF: vmulps

// X86-ON-LABEL: named:
// X86-ON: vmulps
// X86-ON-LABEL: neighbour:
// X86-ON-NOT: vmulps
// X86-ON: vmulss
// X86-ON-NOT: vmulps

// A64-OFF-LABEL: named:
// A64-OFF-NOT: .4s
// A64-OFF: fmul s
// A64-OFF-NOT: .4s
// A64-OFF-LABEL: neighbour:
// A64-OFF: fmul v{{[0-9]+}}.4s

// A64-ON-LABEL: named:
// A64-ON: fmul v{{[0-9]+}}.4s
// A64-ON-LABEL: neighbour:
// A64-ON-NOT: .4s
// A64-ON: fmul s
// A64-ON-NOT: .4s
