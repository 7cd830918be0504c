/* Compares two complex field amplitudes. */
#include <complex.h>
#include <stdio.h>

float complex superpose(float complex a, float complex b) {
    return a + b;
}

float complex transfer(float complex out, float complex in) {
    return out / in;
}

float phase(float complex a) {
    return cargf(a);
}

int main(void) {
    volatile float v[4] = {2.5e12f, -1.5e12f, 3.0e19f, 4.1e19f};
    float complex out = __builtin_complex((float)v[0], (float)v[1]);
    float complex in = __builtin_complex((float)v[2], (float)v[3]);
    float complex s = superpose(out, in), h = transfer(out, in);
    printf("phase %.9g\n", phase(in));
    printf("sum %.9g %.9g\n", crealf(s), cimagf(s));
    printf("transfer %.9g %.9g\n", crealf(h), cimagf(h));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
