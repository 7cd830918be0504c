/* Scores two rare independent events. */
#include <math.h>
#include <stdio.h>

double surprise(double p) {
    return -log2(p);
}

double joint(double p, double q) {
    return p * q;
}

double odds_ratio(double p, double q) {
    return p / q;
}

int main(void) {
    volatile double in[2] = {3.3e-155, 7.1e-157};
    printf("surprise %.17g\n", surprise(in[0]));
    printf("odds %.17g\n", odds_ratio(in[0], in[1]));
    printf("joint %.17g\n", joint(in[0], in[1]));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
