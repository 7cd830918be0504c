/* Converts a screen-space drag (y grows downwards) to polar form. */
#include <math.h>
#include <stdio.h>

static double upward(double screen_dy) {
    return 0.0 - screen_dy;
}

static double heading(double dx, double screen_dy) {
    return atan2(upward(screen_dy), dx);
}

static double reach(double dx, double dy) {
    return hypot(dx, dy);
}

static double millimetres(double pixels, double dpi) {
    return pixels / dpi * 25.4;
}

int main(void) {
    volatile double in[3] = {-37.5, 0.0, 110.0};
    printf("reach %.17g\n", reach(in[0], in[1]));
    printf("mm %.17g\n", millimetres(in[0], in[2]));
    printf("heading %.17g\n", heading(in[0], in[1]));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
