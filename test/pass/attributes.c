// Permissions that are not flags on arithmetic.
//
// RUN: printf 'fun:named*\n[finite-math]\nline:%s:34\n' > %t
// DEFINE: %{cc} = %clang %x86 -w -O2 -ffast-math -mrecip=all %with_policy %t -S -o - %s
// RUN: %{cc} -emit-llvm | FileCheck %s
// RUN: %{cc} | FileCheck %s --check-prefix=ASM

double parse(const char *);

// The declaration promises a finite result too; the neighbour's call keeps its own promise.
// CHECK: define {{.*}}@named_call({{.*}} #[[STRICT:[0-9]+]]
// CHECK: call double @parse
// CHECK: fcmp uno
// CHECK: declare {{(!dbg ![0-9]+ )?}}double @parse
int named_call(const char *text) { return __builtin_isnan(parse(text)); }

// CHECK: define {{.*}}@neighbour_call({{.*}} #[[RELAXED:[0-9]+]]
// CHECK: call fast nofpclass(nan inf) double @parse
// CHECK: ret i32 0
int neighbour_call(const char *text) { return __builtin_isnan(parse(text)); }

// CHECK: define dso_local {{(noundef )?}}double @named_choice(double noundef %0, double noundef %1)
// CHECK: fcmp olt double
// CHECK: select i1
double named_choice(double a, double b) { return a < b ? a : b; }

// A line that tests a parameter takes the promise from that parameter alone.
// CHECK: @line_test(double noundef %0, double {{.*}}nofpclass(nan inf) %1)
// CHECK: fcmp uno
// CHECK-NOT: fcmp
// CHECK: ret i32
int line_test(double x, double y) {
  int missing = __builtin_isnan(y);
  return missing + __builtin_isnan(x);
}

// The neighbour keeps its estimate in the function that both are inlined into.
// ASM-LABEL: estimates:
// ASM-DAG: vdivss
// ASM-DAG: vrcpss
static float named_quotient(float a, float b) { return a / b; }
void estimates(volatile float *v) {
  v[0] = named_quotient(v[0], v[1]);
  v[2] = v[2] / v[3];
}

// CHECK: attributes #[[STRICT]] =
// CHECK-NOT: {{(nans|infs|zeros|func|unsafe)-fp-math}}
// CHECK-SAME: }{{$}}
// CHECK: attributes #[[RELAXED]] = {{.*}}"no-nans-fp-math"="true"
