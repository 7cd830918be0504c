/* Relations between two direction vectors in the plane. */
#include <math.h>
#include <stdio.h>

typedef struct { double x, y; } vec2;

double length(vec2 a) {
    return sqrt(a.x * a.x + a.y * a.y);
}

double taxicab(vec2 a) {
    return fabs(a.x) + fabs(a.y);
}

double cross(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

double midpoint_x(vec2 a, vec2 b) {
    return 0.5 * a.x + 0.5 * b.x;
}

int main(void) {
    volatile double in[4] = {0.7, 1.9, 1.4, 3.8};
    vec2 a = {in[0], in[1]}, b = {in[2], in[3]};
    printf("length %.17g\n", length(a));
    printf("taxicab %.17g\n", taxicab(b));
    printf("cross %.17g\n", cross(a, b));
    printf("midpoint %.17g\n", midpoint_x(a, b));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
