// Without signed zeros 0 - x is a negation.
//
// The policies name `named`; `neighbour` is the same code and must stay as the flags made it.
// RUN: printf '[signed-zeros]\nfun:named\n' > %t.off
// RUN: printf '[signed-zeros]\nfun:named=on\n' > %t.on
// DEFINE: %{off} = %clang -O2 -fno-signed-zeros %with_policy %t.off -S -o - %s
// DEFINE: %{on} = %clang -O2 %with_policy %t.on -S -o - %s
// RUN: %{off} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-OFF
// RUN: %{off} %x86 | FileCheck %s --check-prefix=X86-OFF
// RUN: %{off} %a64 | FileCheck %s --check-prefix=A64-OFF
// RUN: %{on} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-ON
// RUN: %{on} %x86 | FileCheck %s --check-prefix=X86-ON
// RUN: %{on} %a64 | FileCheck %s --check-prefix=A64-ON

double named(double x) { return 0.0 - x; }

double neighbour(double x) { return 0.0 - x; }

// IR-OFF-LABEL: @named(
// IR-OFF: fsub double
// IR-OFF-LABEL: @neighbour(
// IR-OFF: fneg nsz double

// IR-ON-LABEL: @named(
// IR-ON: fneg nsz double
// IR-ON-LABEL: @neighbour(
// IR-ON: fsub double

// X86-OFF-LABEL: named:
// X86-OFF: vsubsd
// X86-OFF-LABEL: neighbour:
// X86-OFF-NOT: vsubsd
// X86-OFF: vxorp
// X86-OFF-NOT: vsubsd

// X86-ON-LABEL: named:
// X86-ON-NOT: vsubsd
// X86-ON: vxorp
// X86-ON-NOT: vsubsd
// X86-ON-LABEL: neighbour:
// X86-ON: vsubsd

// A64-OFF-LABEL: named:
// A64-OFF: fsub
// A64-OFF-LABEL: neighbour:
// A64-OFF: fneg

// A64-ON-LABEL: named:
// A64-ON: fneg
// A64-ON-LABEL: neighbour:
// A64-ON: fsub
