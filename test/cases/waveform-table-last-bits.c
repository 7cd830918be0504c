/* Builds lookup tables for a small synthesiser. */
#include <math.h>
#include <stdio.h>

#define N 64

void fade_table(double *restrict out, const double *t, int n) {
    for (int i = 0; i < n; i++)
        out[i] = sqrt(t[i]);
}

void wave_table(double *restrict out, const double *t, int n) {
    for (int i = 0; i < n; i++)
        out[i] = sin(t[i]);
}

double decay(double t) {
    return exp(-t);
}

int main(void) {
    static double t[N], f[N], w[N];
    volatile unsigned seed = 99;
    volatile int n = N;
    unsigned s = seed;
    for (int i = 0; i < N; i++) {
        s = s * 1664525u + 1013904223u;
        t[i] = (double)s * 0x1p-30;
    }
    fade_table(f, t, n);
    wave_table(w, t, n);
    printf("decay %.17g\n", decay(t[0]));
    for (int i = 0; i < 8; i++)
        printf("%.17g %.17g\n", f[i], w[i]);
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
