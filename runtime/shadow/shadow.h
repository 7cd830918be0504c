/* Shadows in memory as the code that both runtimes share sees them. */
#pragma once

#include "shadow/native.h"

#include <alloca.h>

typedef struct {
  mpfr_t value;
  unsigned spoiled;
  /* See abi/blame.h. With other shadows, both are 0. */
  uint64_t blame;
  double error;
} Shadow;

/* Declares a Shadow whose limbs last until the function returns. */
#define DECLARE_SHADOW(name)                                                                       \
  Shadow name = {.spoiled = 0};                                                                    \
  void *name##_limbs = alloca(mpfr_custom_get_size(shadow_precision));                             \
  mpfr_custom_init_set((name).value, MPFR_ZERO_KIND, 0, shadow_precision, name##_limbs)

/* mpfr/ and wide/ each define these, and bmoa_copy and bmoa_clear. */

extern mpfr_prec_t shadow_precision;
/* Whether a shadow of this type is there and matches the native value, which is only read if a
 * shadow is there. */
bool shadow_is_intact(BmoaType type, const void *address);
/* Gives the native value if no shadow is intact. */
void shadow_read(BmoaType type, const void *address, Shadow *shadow);
/* The native value must be in place. */
void shadow_write(BmoaType type, void *address, const Shadow *shadow);
/* The BMOA_SPOILED_* flags that apply to every value from now on. */
unsigned shadow_all_spoiled(void);
/* With blame shadows, gives its blame to a sum that a library has left at `address`. That of its
 * term with the largest error is in `total`, and `largest` is the largest term. */
void shadow_blame_sum(BmoaSite *site, BmoaType type, const void *address, double largest,
                      Shadow *total);
/* With blame shadows, puts the blame of what was read at `address` into its reference. */
void shadow_report_blame(BmoaType type, const void *address, const Shadow *shadow,
                         BmoaReference *reference);

/* shadow.c builds these on them. */

/* The type of the intact value that starts at `address` and takes at most `room` bytes. */
BmoaType shadow_type_at(const void *address, size_t room);
