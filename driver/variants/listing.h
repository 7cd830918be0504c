/* A unit's assembly, with the source function and line of each floating-point instruction. */
#pragma once

#include "variants/compile.h"
#include "variants/facts.h"

/* A place in a function as it was written. Texts are interned. */
typedef struct {
  const char *name;
  Place start; /* of the function */
  Place place;
  int column;
} Frame;

/* Without template arguments, or the suffix of a body that OpenMP has outlined. Interned. */
const char *frame_name(const Frame *frame);

typedef struct {
  unsigned line; /* an index into the listing's lines */
  const char *mnemonic;
  const char *body; /* the label of the function that it stands in */
  bool fused;
  /* Of Frame: where it was written, then the calls through which it was inlined. The compiler's
   * intrinsics are left out. It is empty if the debug information tells nothing. */
  GArray *frames;
} Site;

typedef struct {
  GPtrArray *lines; /* of the assembly */
  /* Of Site. A call of the math library counts as an instruction, such as "call pow". */
  GArray *sites;
  GArray *bodies; /* of Site: the start of each function */
  GArray *calls;  /* of Site, with a label for a mnemonic: the calls of those functions */
  char *text;     /* holds the lines */
} Listing;

/* Compiles the unit with `flags` after its own. The store owns the result. */
const Listing *listing_of(Store *store, const Unit *unit, char *const *flags, GError **error);

/* What gives code the debug information that frames are read from. */
void listing_add_debug_flags(const Compiler *compiler, GStrvBuilder *flags);
/* Of Frame, at a hex `address` of a linked `program` that has `unit`. Empty if nothing is known. */
GArray *frames_at(const Unit *unit, const char *program, const char *address);

/* The object of `text`, which is assembly for the unit's target. */
const Object *assemble_text(Store *store, const Unit *unit, const char *text, GError **error);

static inline bool site_only_moves(const Site *site) {
  return strstr(site->mnemonic, "mov");
}

/* The innermost frame, or NULL if it has none. */
static inline const Frame *site_frame(const Site *site) {
  return site->frames->len ? &g_array_index(site->frames, Frame, 0) : NULL;
}

/* The same for the outermost. */
static inline const Frame *site_holder(const Site *site) {
  return site->frames->len ? &g_array_index(site->frames, Frame, site->frames->len - 1) : NULL;
}
