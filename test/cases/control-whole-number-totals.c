/* Stock figures for a warehouse. */
#include <stdio.h>

#define N 4096

double items(const double *count, int n) {
    double s = 0.0;
    for (int i = 0; i < n; i++)
        s += count[i];
    return s;
}

double stock_value(const double *count, const double *cents, int n) {
    double s = 0.0;
    for (int i = 0; i < n; i++)
        s += count[i] * cents[i];
    return s;
}

double per_shelf(double total) {
    return total / 4096.0;
}

int main(void) {
    static double count[N], cents[N];
    volatile unsigned seed = 12;
    unsigned s = seed;
    for (int i = 0; i < N; i++) {
        s = s * 1664525u + 1013904223u;
        count[i] = s >> 24;
        cents[i] = s >> 8 & 0xfff;
    }
    double total = items(count, N);
    printf("items %.17g\n", total);
    printf("value %.17g\n", stock_value(count, cents, N));
    printf("shelf %.17g\n", per_shelf(total));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
