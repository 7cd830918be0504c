/* Finds which of many switches must stay thrown to keep a deviation away. Does no I/O. */
#pragma once

#include "support/base.h"

typedef struct {
  unsigned count;
  /* How large the deviation is with only `chosen` thrown; 0 if there is none. It is called from
   * several threads, and often twice with one choice, so it should remember its answers. */
  bool (*probe)(const bool *chosen, double *effect, void *data, GError **error);
  /* Optional. Hears of each switch that matters as soon as it is isolated, larger effects first. */
  void (*found)(unsigned index, void *data);
  void *data;
  gint64 deadline; /* in g_get_monotonic_time's units, or 0 for none */
} Search;

typedef enum {
  SWITCH_DROPPED,
  SWITCH_UNDECIDED, /* time ran out; it stays thrown */
  SWITCH_NEEDED
} SwitchState;

/* With all switches thrown there must be no deviation. Fills `states` so that there is none with
 * only the dropped ones released, and, if none is undecided, so that no other can be dropped.
 * Among switches that can stand in for each other, later ones are kept. */
bool search_minimize(const Search *search, SwitchState *states, GError **error);

/* Only finds the switches that let a deviation through when released alone from the full set. */
bool search_isolate(const Search *search, SwitchState *states, GError **error);
