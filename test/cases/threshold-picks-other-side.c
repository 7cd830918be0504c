/* Net flow through a row of valves that open when pressure times area exceeds one. */
#include <stdio.h>

#define N 512

static float excess(float pressure, float area) {
    return pressure * area - 1.0f;
}

float net_flow(const float *pressure, const float *area, int n) {
    float flow = 0.0f;
    for (int i = 0; i < n; i++)
        flow += excess(pressure[i], area[i]) > 0.0f ? pressure[i] : -area[i];
    return flow;
}

int main(void) {
    static float pressure[N], area[N];
    volatile unsigned seed = 3;
    unsigned s = seed;
    for (int i = 0; i < N; i++) {
        s = s * 1664525u + 1013904223u;
        unsigned p = s >> 8 | 0x800000u;
        pressure[i] = (float)p * 0x1p-23f;
        area[i] = (float)(unsigned)(((1ull << 47) + p / 2) / p) * 0x1p-24f;
    }
    printf("flow %.9g\n", net_flow(pressure, area, N));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
