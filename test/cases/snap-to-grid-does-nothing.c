/* Places a point on a drawing grid with sixteen cells per unit. */
#include <math.h>
#include <stdio.h>

static double clamp(double x, double lo, double hi) {
    return x < lo ? lo : x > hi ? hi : x;
}

static double nearest(double x) {
    const double big = 0x1.8p52;
    return (x + big) - big;
}

static double snap(double x) {
    return nearest(x * 16.0) * 0.0625;
}

static double distance(double a, double b) {
    return fabs(a - b);
}

int main(void) {
    volatile double in[3] = {2.7183, -1.5, 2.6};
    printf("clamped %.17g\n", clamp(in[0], in[1], in[2]));
    printf("distance %.17g\n", distance(in[0], in[1]));
    printf("snapped %.17g\n", snap(in[0]));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
