/* Maps output columns of a scaled and panned image to source columns. */
#include <math.h>
#include <stdio.h>

static float luma(float r, float g, float b) {
    return 0.25f * r + 0.5f * g + 0.25f * b;
}

static int source_column(int x, float scale, float pan) {
    return (int)floorf((float)x * scale + pan);
}

static float aspect(float w, float h) {
    return w / h;
}

int main(void) {
    volatile float in[7] = {0.9f, -8.0f, 0.31f, 0.62f, 0.17f, 1366.0f, 768.0f};
    volatile int first = 9;
    printf("aspect %.9g\n", aspect(in[5], in[6]));
    printf("luma %.9g\n", luma(in[2], in[3], in[4]));
    for (int x = first; x < first + 4; x++)
        printf("column %d\n", source_column(x, in[0], in[1]));
    return 0;
}

// RUN: %python %S/check.py %clang %s %t
