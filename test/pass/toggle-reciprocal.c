// A division by a constant becomes a multiplication.
//
// The policies name `named`; `neighbour` is the same code and must stay as the flags made it.
// RUN: printf '[reciprocal]\nfun:named\n' > %t.off
// RUN: printf '[reciprocal]\nfun:named=on\n' > %t.on
// DEFINE: %{off} = %clang -O2 -freciprocal-math %with_policy %t.off -S -o - %s
// DEFINE: %{on} = %clang -O2 %with_policy %t.on -S -o - %s
// RUN: %{off} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-OFF
// RUN: %{off} %x86 | FileCheck %s --check-prefix=X86-OFF
// RUN: %{off} %a64 | FileCheck %s --check-prefix=A64-OFF
// RUN: %{on} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-ON
// RUN: %{on} %x86 | FileCheck %s --check-prefix=X86-ON
// RUN: %{on} %a64 | FileCheck %s --check-prefix=A64-ON

double named(double x) { return x / 49; }

double neighbour(double x) { return x / 49; }

// IR-OFF-LABEL: @named(
// IR-OFF: fdiv double
// IR-OFF-LABEL: @neighbour(
// IR-OFF: fmul arcp double

// IR-ON-LABEL: @named(
// IR-ON: fmul arcp double
// IR-ON-LABEL: @neighbour(
// IR-ON: fdiv double

// X86-OFF-LABEL: named:
// X86-OFF: vdivsd
// X86-OFF-LABEL: neighbour:
// X86-OFF: vmulsd

// X86-ON-LABEL: named:
// X86-ON: vmulsd
// X86-ON-LABEL: neighbour:
// X86-ON: vdivsd

// A64-OFF-LABEL: named:
// A64-OFF: fdiv
// A64-OFF-LABEL: neighbour:
// A64-OFF: fmul

// A64-ON-LABEL: named:
// A64-ON: fmul
// A64-ON-LABEL: neighbour:
// A64-ON: fdiv
