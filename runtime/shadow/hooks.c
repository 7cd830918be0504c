/* Answers observation's questions. */
#pragma GCC visibility push(default)
#include "abi/abi.h"
#pragma GCC visibility pop

#include "shadow/calls.h"
#include "shadow/report.h"
#include "shadow/shadow.h"

#include <string.h>

static void describe(const Shadow *shadow, BmoaReference *reference) {
  MPFR_DECL_INIT(value, 64 * BMOA_REFERENCE_LIMBS);
  bool inexact = mpfr_set(value, shadow->value, MPFR_RNDZ) != 0;
  /* The reference goes into a file, padding included. */
  memset(reference, 0, sizeof *reference);
  reference->negative = mpfr_signbit(value) != 0;
  reference->spoiled = shadow->spoiled | shadow_all_spoiled();
  if (!mpfr_regular_p(value)) {
    reference->value_class = mpfr_zero_p(value)  ? BMOA_ZERO
                             : mpfr_inf_p(value) ? BMOA_INFINITE
                                                 : BMOA_NAN;
    return;
  }
  reference->value_class = BMOA_FINITE;
  reference->exponent = mpfr_get_exp(value);
  memcpy(reference->limbs, mpfr_custom_get_significand(value), sizeof reference->limbs);
  reference->limbs[0] |= inexact;
}

void bmoa_shadow_of_memory(BmoaType type, const void *address, BmoaReference *shadow) {
  DECLARE_SHADOW(found);
  shadow_read(type, address, &found);
  describe(&found, shadow);
  shadow_report_blame(type, address, &found, shadow);
}

void bmoa_shadow_of_argument(BmoaType type, const void *native, BmoaReference *shadow) {
  const void *address = calls_next_argument(type, native);
  if (address) {
    bmoa_shadow_of_memory(type, address, shadow);
    return;
  }
  DECLARE_SHADOW(exact);
  native_to_mpfr(exact.value, type, native);
  describe(&exact, shadow);
}

BmoaType bmoa_shadow_type_at(const void *address) {
  return shadow_type_at(address, SIZE_MAX);
}

unsigned bmoa_shadow_control_spoiled(void) {
  return shadow_all_spoiled();
}
