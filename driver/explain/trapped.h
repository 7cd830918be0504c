/* A side's own code, with debug information and with the trap of runtime/trap. */
#pragma once

#include "compare/non_finite.h"
#include "switches/contrast.h"

typedef struct {
  const Contrast *contrast;
  SideIndex side;
  OutputClass kind;  /* that is trapped */
  bool keeps_frames; /* it is built without tail calls */
  const Object **objects;
  Trial *first;  /* in which every site keeps its results */
  GArray *sites; /* of TrapSite, from that run */
} Trapped;

/* Whether there is a trap for the side's processor. */
bool trapped_is_possible(const Side *side);

/* Builds it, and makes the first run. */
Trapped *trapped_new(const Contrast *contrast, SideIndex side, OutputClass kind, bool keeps_frames,
                     GError **error);
void trapped_free(Trapped *trapped);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trapped, trapped_free)

/* Another run, in which only the first `spared` sites keep their results. */
Trial *trapped_run(const Trapped *trapped, guint spared, GError **error);

static inline const TrapSite *trapped_site(const Trapped *trapped, guint index) {
  return &g_array_index(trapped->sites, TrapSite, index);
}

/* A site's innermost frame in the user's code, as {"function", "file", "line", "source"}; or NULL.
 */
json_t *trapped_place(const Trapped *trapped, guint site);
