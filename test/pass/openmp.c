// An outlined region or task belongs to the function that holds it.
//
// RUN: printf 'fun:named\n' > %t
// DEFINE: %{cc} = %clang %x86 -O2 -ffast-math -fopenmp %load -mllvm -bmoa-policy=%t -S -o - %s
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{vfmadd...[sp]d|vmulpd}}'
// RUN: %{cc} | %{check}
// RUN: %{cc} -g | %{check}

// CHECK-COUNT-2: vmulsd
void named(double *v, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    v[i] = v[i] * v[i] + 2;
#pragma omp task
  v[0] = v[1] * v[2] + 2;
}

// CHECK: vfmadd{{...}}ps
void neighbour(float *v, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    v[i] = v[i] * v[i] + 2;
}
