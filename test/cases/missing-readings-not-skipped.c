/* Averages a temperature log in which some entries are absent. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int is_present(double x) {
    return !isnan(x);
}

double mean(const double *v, int n) {
    double s = 0.0;
    int k = 0;
    for (int i = 0; i < n; i++) {
        if (is_present(v[i])) {
            s += v[i];
            k++;
        }
    }
    return s / k;
}

double kelvin(double celsius) {
    return celsius + 273.15;
}

double swing(double a, double b) {
    return fabs(a - b);
}

int main(void) {
    const char *volatile text[5] = {"18.4", "19.1", "nan", "21.7", "20.2"};
    double v[5];
    for (int i = 0; i < 5; i++)
        v[i] = strtod(text[i], NULL);
    printf("kelvin %.17g\n", kelvin(v[0]));
    printf("swing %.17g\n", swing(v[0], v[3]));
    printf("mean %.17g\n", mean(v, 5));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
