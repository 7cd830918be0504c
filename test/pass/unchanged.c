// Loading the plugin, asking for facts or remarks, and finishing saved bitcode change no byte.
//
// DEFINE: %{cc} = %clang %x86 -O3 -ffast-math -c
// RUN: %{cc} %s -o %t.plain.o
// RUN: %{cc} %s -o %t.o %load %load && cmp %t.plain.o %t.o
// RUN: %{cc} %s -o %t.o %load -Rpass-analysis=bmoa -mllvm -bmoa-facts=%t.json \
// RUN:   -mllvm -bmoa-save-bitcode=%t.bc 2> %t.remarks && cmp %t.plain.o %t.o
// RUN: %{cc} -x ir %t.bc -o %t.o %load && cmp %t.plain.o %t.o
//
// So does a policy that names other code.
// RUN: printf 'fun:elsewhere\nfun:integers\nline:%s:1\n' > %t.policy
// RUN: %{cc} -x ir %t.bc -o %t.o %with_policy %t.policy && cmp %t.plain.o %t.o
// RUN: echo fun:elsewhere > %t.policy
// RUN: %{cc} %s -o %t.o %load -mllvm -bmoa-policy=%t.policy && cmp %t.plain.o %t.o

static int integers(int n) { return n / 2; }

static double term(double x) {
#pragma STDC FP_CONTRACT OFF
  return x * x + __builtin_sqrt(x) / 3;
}

double sum(const double *v, int n) {
  double total = 0;
  for (int i = 0; i < integers(n); i++)
    total += term(v[i]);
  return total;
}
