/* Puts out a little of everything, with made-up shadows, for values_fuzz to start from. */
#include "abi/abi.h"
#include "include/bmoa.h"

#include <stdio.h>

void bmoa_shadow_of_memory(BmoaType type, const void *address, BmoaReference *shadow) {
  *shadow = (BmoaReference){.limbs[BMOA_REFERENCE_LIMBS - 1] = UINT64_C(3) << 62,
                            .exponent = (int)type + *(const char *)address,
                            .value_class = BMOA_FINITE};
}

void bmoa_shadow_of_argument(BmoaType type, const void *native, BmoaReference *shadow) {
  bmoa_shadow_of_memory(type, native, shadow);
}

int main(void) {
  for (int step = 0; step < 3; step++)
    printf("step %d: energy %g %Lg\n", step, 1.5 * step, 0.1L);
  bmoa_output_floats("field", (const float[]){1, -0.0F, 1e-40F}, 3);
  return 0;
}
