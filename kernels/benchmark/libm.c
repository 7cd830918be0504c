/* A damped wave, and a few other functions, at many points. */
#include "benchmark.h"

#include <tgmath.h>

real points[SAMPLES], values[SAMPLES];

void set_up(void) {
  for (int i = 0; i < SAMPLES; i++)
    points[i] = sample(i) * sample(i / 101) * 3;
}

void step(void) {
  for (int i = 0; i < SAMPLES; i++) {
    real t = points[i];
    values[i] = exp(-t) * sin(t) + log(t) * cos(t) + pow(t, (real)1.4);
  }
}
