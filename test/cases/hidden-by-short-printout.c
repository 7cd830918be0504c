/* Trip figures for a bicycle computer. */
#include <stdio.h>

double miles(double km) {
    return km / 1.609344;
}

double hours(double seconds) {
    return seconds / 3600.0;
}

double energy(double watts, double seconds, double base) {
    return watts * seconds + base;
}

int main(void) {
    volatile double in[4] = {47.3, 6841.7, 163.9, 1210.3};
    printf("miles %.9g\n", miles(in[0]));
    printf("hours %.9g\n", hours(in[1]));
    printf("energy %.9g\n", energy(in[2], in[1], in[3]));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
