/* A unit's assembly, with the source function and line of each floating-point instruction. */
#pragma once

#include "variants/compile.h"
#include "variants/facts.h"

/* A place in a function as it was written. Texts are interned. */
typedef struct {
  const char *name;
  Place start; /* of the function */
  Place place;
} Frame;

typedef struct {
  unsigned line; /* an index into the listing's lines */
  const char *mnemonic;
  bool fused;
  /* Of Frame: where it was written, then the calls through which it was inlined. The compiler's
   * intrinsics are left out. It is empty if the debug information tells nothing. */
  GArray *frames;
} Site;

typedef struct {
  GPtrArray *lines; /* of the assembly */
  GArray *sites;    /* of Site */
  char *text;       /* holds the lines */
} Listing;

/* Compiles the unit with `flags` after its own. The store owns the result. */
const Listing *listing_of(Store *store, const Unit *unit, char *const *flags, GError **error);

/* NULL if it has none. */
static inline const Frame *site_frame(const Site *site) {
  return site->frames->len ? &g_array_index(site->frames, Frame, 0) : NULL;
}
