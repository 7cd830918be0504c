// The promise on a parameter alone folds isnan.
//
// The policies name `named`; `neighbour` is the same code and must stay as the flags made it.
// RUN: printf '[finite-math]\nfun:named\n' > %t.off
// RUN: printf '[finite-math]\nfun:named=on\n' > %t.on
// DEFINE: %{off} = %clang -O2 -w -ffinite-math-only %with_policy %t.off -S -o - %s
// DEFINE: %{on} = %clang -O2 %with_policy %t.on -S -o - %s
// RUN: %{off} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-OFF
// RUN: %{off} %x86 | FileCheck %s --check-prefix=X86-OFF
// RUN: %{off} %a64 | FileCheck %s --check-prefix=A64-OFF
// RUN: %{on} %x86 -emit-llvm | FileCheck %s --check-prefix=IR-ON
// RUN: %{on} %x86 | FileCheck %s --check-prefix=X86-ON
// RUN: %{on} %a64 | FileCheck %s --check-prefix=A64-ON

int named(double x) { return __builtin_isnan(x); }

int neighbour(double x) { return __builtin_isnan(x); }

// IR-OFF-LABEL: @named(
// IR-OFF-NOT: nofpclass
// IR-OFF: fcmp uno double
// IR-OFF-LABEL: @neighbour(
// IR-OFF: nofpclass(nan inf)
// IR-OFF: ret i32 0

// IR-ON-LABEL: @named(
// IR-ON: nofpclass(nan inf)
// IR-ON: ret i32 0
// IR-ON-LABEL: @neighbour(
// IR-ON-NOT: nofpclass
// IR-ON: fcmp uno double

// X86-OFF-LABEL: named:
// X86-OFF: vucomisd
// X86-OFF-LABEL: neighbour:
// X86-OFF-NOT: vucomisd
// X86-OFF: retq

// X86-ON-LABEL: named:
// X86-ON-NOT: vucomisd
// X86-ON: retq
// X86-ON-LABEL: neighbour:
// X86-ON: vucomisd

// A64-OFF-LABEL: named:
// A64-OFF: fcmp
// A64-OFF-LABEL: neighbour:
// A64-OFF-NOT: fcmp
// A64-OFF: ret

// A64-ON-LABEL: named:
// A64-ON-NOT: fcmp
// A64-ON: ret
// A64-ON-LABEL: neighbour:
// A64-ON: fcmp
