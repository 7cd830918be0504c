/* Reliability figures for a component with a constant failure rate. */
#include <math.h>
#include <stdio.h>

static inline double exp_minus_one(double x) {
#ifdef __FAST_MATH__
    return exp(x) - 1.0;
#else
    return expm1(x);
#endif
}

double failure_chance(double rate, double hours) {
    return -exp_minus_one(-rate * hours);
}

double mean_life(double rate) {
    return 1.0 / rate;
}

double fleet_rate(double rate, double units) {
    return rate * units;
}

int main(void) {
    volatile double rate = 3.1e-11, hours = 8.0, units = 1250.0;
    printf("life %.17g\n", mean_life(rate));
    printf("fleet %.17g\n", fleet_rate(rate, units));
    printf("chance %.17g\n", failure_chance(rate, hours));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
