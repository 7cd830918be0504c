/* Totals over a cloud of charged particles. */
#include <stdio.h>
#include <unistd.h>

#define N 2000000

float strongest(const float *q, int n) {
    float m = 0.0f;
#pragma omp parallel for num_threads(4) schedule(dynamic, 512) reduction(max : m)
    for (int i = 0; i < n; i++)
        m = q[i] > m ? q[i] : m;
    return m;
}

float net_charge(const float *q, int n) {
    float s = 0.0f;
#pragma omp parallel for num_threads(4) schedule(dynamic, 512) reduction(+ : s)
    for (int i = 0; i < n; i++) {
        if (i % 20000 == 0)
            usleep(100); /* or on a busy machine one thread does it all */
        s += q[i];
    }
    return s;
}

float coupling(float a, float b) {
    return a * b;
}

int main(void) {
    static float q[N];
    volatile unsigned seed = 314;
    unsigned s = seed;
    for (int i = 0; i < N; i++) {
        s = s * 1664525u + 1013904223u;
        q[i] = (float)((int)(s >> 8) - 0x800000) * 0x1p-23f;
    }
    printf("coupling %.9g\n", coupling(q[0], q[1]));
    printf("strongest %.9g\n", strongest(q, N));
    printf("net %.9g\n", net_charge(q, N));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
