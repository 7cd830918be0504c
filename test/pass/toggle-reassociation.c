// Reassociation cancels (x + y) - y.
//
// The policies name `named`; `neighbour` is the same code and must stay as the flags made it.
// RUN: printf '[reassociation]\nfun:named\n' > %t.off
// RUN: printf '[reassociation]\nfun:named=on\n' > %t.on
// DEFINE: %{off} = %clang -O2 -fassociative-math -fno-signed-zeros %with_policy %t.off -S -o - %s
// DEFINE: %{on} = %clang -O2 -fno-signed-zeros %with_policy %t.on -S -o - %s
// RUN: %{off} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-OFF
// RUN: %{off} %x86 | FileCheck %s --check-prefix=X86-OFF
// RUN: %{off} %a64 | FileCheck %s --check-prefix=A64-OFF
// RUN: %{on} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-ON
// RUN: %{on} %x86 | FileCheck %s --check-prefix=X86-ON
// RUN: %{on} %a64 | FileCheck %s --check-prefix=A64-ON

double named(double x, double y) { return (x + y) - y; }

double neighbour(double x, double y) { return (x + y) - y; }

// IR-OFF-LABEL: @named(
// IR-OFF: fadd nsz double
// IR-OFF: fsub nsz double
// IR-OFF-LABEL: @neighbour(
// IR-OFF-NOT: fadd
// IR-OFF: ret double

// IR-ON-LABEL: @named(
// IR-ON-NOT: fadd
// IR-ON: ret double
// IR-ON-LABEL: @neighbour(
// IR-ON: fadd nsz double
// IR-ON: fsub nsz double

// X86-OFF-LABEL: named:
// X86-OFF: vaddsd
// X86-OFF: vsubsd
// X86-OFF-LABEL: neighbour:
// X86-OFF-NOT: vaddsd
// X86-OFF: retq

// X86-ON-LABEL: named:
// X86-ON-NOT: vaddsd
// X86-ON: retq
// X86-ON-LABEL: neighbour:
// X86-ON: vaddsd
// X86-ON: vsubsd

// A64-OFF-LABEL: named:
// A64-OFF: fadd
// A64-OFF: fsub
// A64-OFF-LABEL: neighbour:
// A64-OFF-NOT: fadd
// A64-OFF: ret

// A64-ON-LABEL: named:
// A64-ON-NOT: fadd
// A64-ON: ret
// A64-ON-LABEL: neighbour:
// A64-ON: fadd
// A64-ON: fsub
