/* Shadows in memory as the code that both runtimes share sees them. */
#pragma once

#include "shadow/native.h"

#include <alloca.h>

typedef struct {
  mpfr_t value;
  unsigned spoiled;
  /* For blame shadows: see abi/blame.h. Of a sum in the making, they are those of the term with
   * the largest error. */
  uint64_t blame;
  double error;
  double largest; /* of such a sum, roughly its largest term */
} Shadow;

static inline void shadow_reset_notes(Shadow *shadow) {
  shadow->spoiled = 0;
  shadow->blame = 0;
  shadow->error = shadow->largest = 0;
}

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
/* With blame shadows, these blame a sum that a library computes: the first for each term, which is
 * x or x times y, and the second once the native sum is at `address`. */
void shadow_note_term(Shadow *total, const Shadow *x, const Shadow *y);
void shadow_blame_sum(BmoaSite *site, BmoaType type, const void *address, Shadow *total);
/* With blame shadows, puts the blame of what was read at `address` into its reference. */
void shadow_report_blame(BmoaType type, const void *address, const Shadow *shadow,
                         BmoaReference *reference);

/* shadow.c builds these on them. */

/* The type of the intact value that starts at `address` and takes at most `room` bytes. */
BmoaType shadow_type_at(const void *address, size_t room);
