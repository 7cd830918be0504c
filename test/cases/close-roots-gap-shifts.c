/* Describes the parabola a x^2 + b x + c. */
#include <math.h>
#include <stdio.h>

double vertex(double a, double b) {
    return -b / (2.0 * a);
}

double slope_at(double a, double b, double x) {
    return 2.0 * a * x + b;
}

double discriminant(double a, double b, double c) {
    return b * b - 4.0 * a * c;
}

double root_gap(double a, double b, double c) {
    return sqrt(discriminant(a, b, c)) / fabs(a);
}

int main(void) {
    volatile double in[4] = {1.0, -6.6000001, 10.89000033, 0.3};
    double a = in[0], b = in[1], c = in[2], x = in[3];
    printf("vertex %.17g\n", vertex(a, b));
    printf("slope %.17g\n", slope_at(a, b, x));
    printf("gap %.17g\n", root_gap(a, b, c));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
