#include "calls.h"

#include <stdarg.h>

double shared_value;

Floats2 swap2(Floats2 v) { return (Floats2){v.y, v.x}; }
Floats3 rotate3(Floats3 v) { return (Floats3){v.y, v.z, v.x}; }
Doubles2 swap_doubles(Doubles2 v) { return (Doubles2){v.y, v.x + shared_value}; }
Counted pass_on(Counted v) { return v; }
Mixed mix(Counted v, Either w) { return (Mixed){v.count + 1, v.x * 2, w.x}; }
Large reverse(Large v) { return (Large){{v.x[4], v.x[3], v.x[2], v.x[1], v.x[0]}}; }

double many(double a, double b, double c, double d, double e, double f, double g, double h, float i, double j) {
  return a + b + c + d + e + f + g + h + i + j;
}

static double next_term(char kind, va_list *list) {
  switch (kind) {
  case 'i': return va_arg(*list, int);
  case 'L': return va_arg(*list, long double);
  case 'p': return va_arg(*list, Doubles2).y;
  case 'c': return va_arg(*list, Counted).x;
  case 'l': return va_arg(*list, Large).x[4];
  default: return va_arg(*list, double);
  }
}

double sum_of(const char *kinds, ...) {
  va_list list;
  va_start(list, kinds);
  double sum = 0;
  for (; *kinds; kinds++)
    sum += next_term(*kinds, &list);
  va_end(list);
  return sum;
}
