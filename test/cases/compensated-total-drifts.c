/* Summary statistics of a stream of meter readings. */
#include <stdio.h>

#define N 50000

float peak(const float *v, int n) {
    float m = v[0];
    for (int i = 1; i < n; i++)
        m = v[i] > m ? v[i] : m;
    return m;
}

float total(const float *v, int n) {
    float sum = 0.0f, carry = 0.0f;
    for (int i = 0; i < n; i++) {
        float term = v[i] - carry;
        float next = sum + term;
        carry = (next - sum) - term;
        sum = next;
    }
    return sum;
}

float net_change(const float *v, int n) {
    return v[n - 1] - v[0];
}

int main(void) {
    static float v[N];
    volatile unsigned seed = 7;
    volatile float opening = 4194304.0f;
    unsigned s = seed;
    for (int i = 0; i < N; i++) {
        s = s * 1664525u + 1013904223u;
        v[i] = (float)(s >> 8) * 0x1p-26f;
    }
    v[0] = opening;
    printf("peak %.9g\n", peak(v + 1, N - 1));
    printf("change %.9g\n", net_change(v + 1, N - 1));
    printf("total %.9g\n", total(v, N));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
