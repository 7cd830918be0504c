/* Figures for a thirty-year savings plan with monthly interest. */
#include <math.h>
#include <stdio.h>

double doubling_months(double factor) {
    return 0.6931471805599453 / log(factor);
}

double two_month_growth(double factor) {
    return pow(factor, 2.0);
}

double growth(double factor, int months) {
    return pow(factor, months);
}

double partial_growth(double factor, double months) {
    return pow(factor, months);
}

int main(void) {
    volatile double factor = 1.0037, part = 2.4;
    volatile int months = 360;
    printf("doubling %.17g\n", doubling_months(factor));
    printf("two %.17g\n", two_month_growth(factor));
    printf("partial %.17g\n", partial_growth(factor, part));
    printf("growth %.17g\n", growth(factor, months));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
