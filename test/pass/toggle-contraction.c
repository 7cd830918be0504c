// Contraction, which the back end does under -ffp-contract=fast whatever the IR says.
//
// The policies name `named`; `neighbour` is the same code and must stay as the flags made it.
// RUN: printf '[contraction]\nfun:named\n' > %t.off
// RUN: printf '[contraction]\nfun:named=on\n' > %t.on
// DEFINE: %{off} = %clang -O2 -ffp-contract=fast %with_policy %t.off -S -o - %s
// DEFINE: %{on} = %clang -O2 -ffp-contract=off %with_policy %t.on -S -o - %s
// RUN: %{off} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-OFF
// RUN: %{off} %x86 | FileCheck %s --check-prefix=X86-OFF
// RUN: %{off} %a64 | FileCheck %s --check-prefix=A64-OFF
// RUN: %{on} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-ON
// RUN: %{on} %x86 | FileCheck %s --check-prefix=X86-ON
// RUN: %{on} %a64 | FileCheck %s --check-prefix=A64-ON

double named(double a, double b, double c) { return a * b + c; }

double neighbour(double a, double b, double c) { return a * b + c; }

// IR-OFF-LABEL: @named(
// IR-OFF: fmul double
// IR-OFF: @llvm.arithmetic.fence
// IR-OFF: fadd double
// IR-OFF-LABEL: @neighbour(
// IR-OFF: fmul contract
// IR-OFF-NOT: fence
// IR-OFF: fadd contract

// IR-ON-LABEL: @named(
// IR-ON: fmul contract
// IR-ON: fadd contract
// IR-ON-LABEL: @neighbour(
// IR-ON: fmul double
// IR-ON: fadd double

// X86-OFF-LABEL: named:
// X86-OFF: vmulsd
// X86-OFF: vaddsd
// X86-OFF-LABEL: neighbour:
// X86-OFF: vfmadd

// X86-ON-LABEL: named:
// X86-ON: vfmadd
// X86-ON-LABEL: neighbour:
// X86-ON: vmulsd
// X86-ON: vaddsd

// A64-OFF-LABEL: named:
// A64-OFF: fmul
// A64-OFF: fadd
// A64-OFF-LABEL: neighbour:
// A64-OFF: fmadd

// A64-ON-LABEL: named:
// A64-ON: fmadd
// A64-ON-LABEL: neighbour:
// A64-ON: fmul
// A64-ON: fadd
