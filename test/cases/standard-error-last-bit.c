/* Planning figures for an opinion survey. */
#include <math.h>
#include <stdio.h>

double response_rate(double replies, double asked) {
    return replies / asked;
}

double error_factor(double replies) {
    return pow(replies, -0.5);
}

double entropy_bits(double choices) {
    return log2(choices);
}

double spread(double variance) {
    return sqrt(variance);
}

int main(void) {
    volatile double in[4] = {1203.0, 4100.0, 5.0, 0.23};
    printf("rate %.17g\n", response_rate(in[0], in[1]));
    printf("bits %.17g\n", entropy_bits(in[2]));
    printf("factor %.17g\n", error_factor(in[0]));
    printf("spread %.17g\n", spread(in[3]));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
