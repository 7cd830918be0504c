/* Compares two translucent pixels. */
#include <math.h>
#include <stdio.h>

#pragma STDC FP_CONTRACT OFF

double transparency(double alpha) {
    return 1.0 - alpha;
}

double layer_difference(double c1, double a1, double c2, double a2) {
    return c1 * a1 - c2 * a2;
}

double display_value(double c) {
    return sqrt(c) * 255.0;
}

double average(double c1, double c2) {
    return 0.5 * c1 + 0.5 * c2;
}

int main(void) {
    volatile double in[4] = {0.83, 0.37, 0.83, 0.37};
    printf("transparency %.17g\n", transparency(in[1]));
    printf("display %.17g\n", display_value(in[0]));
    printf("difference %.17g\n", layer_difference(in[0], in[1], in[2], in[3]));
    printf("average %.17g\n", average(in[0], in[2]));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
