/* Neumaier's compensated sum, in the kernel's own precision. The terms themselves stay rounded. */
#pragma once

#include "kernel.h"

#include <math.h>

typedef struct {
  real sum, lost;
} Compensated;

static inline void compensated_add(Compensated *total, real term) {
  real next = total->sum + term;
  if (fabs(total->sum) >= fabs(term))
    total->lost += (total->sum - next) + term;
  else
    total->lost += (term - next) + total->sum;
  total->sum = next;
}

static inline real compensated_value(Compensated total) {
  return total.sum + total.lost;
}
