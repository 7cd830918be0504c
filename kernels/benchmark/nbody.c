/* One time step of bodies under softened gravity. */
#include "benchmark.h"

#include <tgmath.h>

struct {
  real position[3], velocity[3], mass;
} bodies[BODIES];

void set_up(void) {
  for (int i = 0; i < BODIES; i++) {
    bodies[i].mass = sample(i);
    for (int d = 0; d < 3; d++)
      bodies[i].position[d] = sample(i * (7 + 6 * d) + i / 101);
  }
}

void step(void) {
  const real dt = (real)1e-4;
  for (int i = 0; i < BODIES; i++) {
    real pull[3] = {0};
    for (int j = 0; j < BODIES; j++) {
      real apart[3];
      real square = (real)0.01;
      for (int d = 0; d < 3; d++) {
        apart[d] = bodies[j].position[d] - bodies[i].position[d];
        square += apart[d] * apart[d];
      }
      real strength = bodies[j].mass / (square * sqrt(square));
      for (int d = 0; d < 3; d++)
        pull[d] += strength * apart[d];
    }
    for (int d = 0; d < 3; d++)
      bodies[i].velocity[d] += dt * pull[d];
  }
  for (int i = 0; i < BODIES; i++)
    for (int d = 0; d < 3; d++)
      bodies[i].position[d] += dt * bodies[i].velocity[d];
}
