/* Packing figures for a shipment of parts. */
#include <stdio.h>

double half_load(double kg) {
    return kg / 2.0;
}

int full_crates(double parts) {
    return (int)(parts / 49.0);
}

double unit_weight(double kg, double parts) {
    return kg / parts;
}

double tonnes(double kg) {
    return kg / 1000.0;
}

int main(void) {
    volatile double parts = 196.0, kg = 731.5;
    printf("half %.17g\n", half_load(kg));
    printf("tonnes %.17g\n", tonnes(kg));
    printf("unit %.17g\n", unit_weight(kg, parts));
    printf("crates %d\n", full_crates(parts));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
