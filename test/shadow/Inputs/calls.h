#pragma once

typedef struct { float x, y; } Floats2;
typedef struct { float x, y, z; } Floats3;
typedef struct { double x, y; } Doubles2;
typedef struct { float x; int count; } Counted;
typedef struct { int count; float x; double y; } Mixed;
typedef struct { double x[5]; } Large;
typedef union { double x; long bits; } Either;

Floats2 swap2(Floats2 v);
Floats3 rotate3(Floats3 v);
Doubles2 swap_doubles(Doubles2 v);
Counted pass_on(Counted v);
Mixed mix(Counted v, Either w);
Large reverse(Large v);
double many(double a, double b, double c, double d, double e, double f, double g, double h, float i, double j);
/* d: double, i: int, L: long double, p: Doubles2, c: Counted, l: Large */
double sum_of(const char *kinds, ...);
extern double shared_value;

/* Not instrumented. */
void plain_scale(int count, const double *factor, double *values);
double plain_apply(double (*function)(double), double x);
double plain_twice(double x);
