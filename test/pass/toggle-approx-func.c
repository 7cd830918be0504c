// pow with an integer exponent becomes repeated multiplication.
//
// The policies name `named`; `neighbour` is the same code and must stay as the flags made it.
// RUN: printf '[approx-func]\nfun:named\n' > %t.off
// RUN: printf '[approx-func]\nfun:named=on\n' > %t.on
// DEFINE: %{off} = %clang -O2 -fapprox-func -fno-math-errno %with_policy %t.off -S -o - %s
// DEFINE: %{on} = %clang -O2 -fno-math-errno %with_policy %t.on -S -o - %s
// RUN: %{off} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-OFF
// RUN: %{off} %x86 | FileCheck %s --check-prefix=X86-OFF
// RUN: %{off} %a64 | FileCheck %s --check-prefix=A64-OFF
// RUN: %{on} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-ON
// RUN: %{on} %x86 | FileCheck %s --check-prefix=X86-ON
// RUN: %{on} %a64 | FileCheck %s --check-prefix=A64-ON

double named(double x) { return __builtin_pow(x, 5); }

double neighbour(double x) { return __builtin_pow(x, 5); }

// IR-OFF-LABEL: @named(
// IR-OFF: @llvm.pow.f64
// IR-OFF-LABEL: @neighbour(
// IR-OFF: @llvm.powi.f64

// IR-ON-LABEL: @named(
// IR-ON: @llvm.powi.f64
// IR-ON-LABEL: @neighbour(
// IR-ON: @llvm.pow.f64

// X86-OFF-LABEL: named:
// X86-OFF: pow@PLT
// X86-OFF-LABEL: neighbour:
// X86-OFF: vmulsd

// X86-ON-LABEL: named:
// X86-ON: vmulsd
// X86-ON-LABEL: neighbour:
// X86-ON: pow@PLT

// A64-OFF-LABEL: named:
// A64-OFF: b pow
// A64-OFF-LABEL: neighbour:
// A64-OFF: fmul

// A64-ON-LABEL: named:
// A64-ON: fmul
// A64-ON-LABEL: neighbour:
// A64-ON: b pow
