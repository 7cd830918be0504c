/* The lines that blame names, and what a process reports about them: see abi/blame.h. */
#pragma once

#include "abi/blame.h"

/* The value of BMOA_ENV_BLAME, or NULL if the shadows are `wide`. */
extern const char *blame_setting;

typedef struct {
  uint32_t number;
  int directions[BMOA_AMPLIFIER_KINDS];
  bool is_turned[BMOA_AMPLIFIER_KINDS];
  _Atomic uint8_t fragile; /* the set of kinds that were reported */
  _Atomic bool reported;
  char text[]; /* the rest of its line in the report */
} Place;

Place *place_register(BmoaSite *site);

static inline Place *place_of(BmoaSite *site) {
  Place *known = __atomic_load_n(&site->record, __ATOMIC_ACQUIRE);
  return known ? known : place_register(site);
}

void place_report_blame(BmoaBlame blame);
/* Reports a decision that rounding could turn. Returns 1 or -1 if this run turns it, and else 0. */
int place_is_fragile(BmoaSite *site, BmoaAmplifierKind kind, BmoaBlame blame);
