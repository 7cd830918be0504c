#include "number.h"

static Number positions[BODIES][3], velocities[BODIES][3], masses[BODIES], pull[3], apart[3];

void set_up(void) {
  for (int i = 0; i < BODIES; i++) {
    start_sample(&masses[i], i);
    for (int d = 0; d < 3; d++) {
      start_sample(&positions[i][d], i * (7 + 6 * d) + i / 101);
      start(&velocities[i][d], 0);
      start(&apart[d], 0);
    }
  }
}

void step(void) {
  LOCAL(dt, 1e-4);
  LOCAL(softening, 0.01);
  LOCAL(square, 0);
  LOCAL(strength, 0);
  LOCAL(term, 0);
  for (int i = 0; i < BODIES; i++) {
    for (int d = 0; d < 3; d++)
      start(&pull[d], 0);
    for (int j = 0; j < BODIES; j++) {
      for (int d = 0; d < 3; d++) {
        SUB(apart[d], positions[j][d], positions[i][d]);
        MUL(term, apart[d], apart[d]);
        ADD(square, *(d ? &square : &softening), term);
      }
      mpfr_sqrt(term.x, square.x, NEAREST);
      MUL(term, square, term);
      DIV(strength, masses[j], term);
      for (int d = 0; d < 3; d++) {
        MUL(term, strength, apart[d]);
        ADD(pull[d], pull[d], term);
      }
    }
    for (int d = 0; d < 3; d++) {
      MUL(term, dt, pull[d]);
      ADD(velocities[i][d], velocities[i][d], term);
    }
  }
  for (int i = 0; i < BODIES; i++)
    for (int d = 0; d < 3; d++) {
      MUL(term, dt, velocities[i][d]);
      ADD(positions[i][d], positions[i][d], term);
    }
}
