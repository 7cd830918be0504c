/* Processes one block of eight sensor readings. */
#include <immintrin.h>
#include <stdio.h>

void amplitude(float *out, const float *v) {
    _mm256_storeu_ps(out, _mm256_sqrt_ps(_mm256_loadu_ps(v)));
}

void calibrate(float *out, const float *v, float gain, float bias) {
    __m256 x = _mm256_loadu_ps(v);
    __m256 scaled = _mm256_mul_ps(x, _mm256_set1_ps(gain));
    __m256 shifted = _mm256_add_ps(scaled, _mm256_set1_ps(bias));
    _mm256_storeu_ps(out, shifted);
}

void centre(float *out, const float *v, float bias) {
    __m256 x = _mm256_loadu_ps(v);
    __m256 half = _mm256_mul_ps(x, _mm256_set1_ps(0.5f));
    _mm256_storeu_ps(out, _mm256_add_ps(half, _mm256_set1_ps(bias)));
}

int main(void) {
    volatile unsigned seed = 41;
    volatile float gain = 1.37f, bias = -0.61f;
    unsigned s = seed;
    float v[8], a[8], b[8], c[8];
    for (int i = 0; i < 8; i++) {
        s = s * 1664525u + 1013904223u;
        v[i] = (float)(s >> 8) * 0x1p-24f;
    }
    amplitude(a, v);
    centre(b, v, bias);
    calibrate(c, v, gain, bias);
    for (int i = 0; i < 8; i++)
        printf("%.9g %.9g %.9g\n", a[i], b[i], c[i]);
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
