/* Decides which value of another run stands for each value of a base run. */
#pragma once

#include "compare/observed.h"

/* An element of a process. */
typedef struct {
  guint32 series, index;
} Slot;

/* One output of two runs. Its elements are numbered as in `base`; any beyond are the other run's
 * alone. */
typedef struct {
  const Series *base;  /* NULL if only the other run has it */
  const Series *other; /* the series with the same key, or NULL */
  size_t count;
  const Process *process; /* of the other run */
  Slot *partners;         /* NULL if they are the elements of `other` in order */
  guint64 key, alias;     /* hashes that name its spots, as in a Position */
  bool lines_up;          /* each element has a partner */
  bool doubtful;          /* the partners are a guess, too weak for a verdict */
} Match;

typedef struct {
  const Observation *base, *other;
  GPtrArray *matches;  /* of Match: the base's series, then those that only the other has */
  GHashTable *by_base; /* Series -> Match */
} Alignment;

Alignment *alignment_new(const Observation *base, const Observation *other);
void alignment_free(Alignment *alignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alignment, alignment_free)

/* The series that names a match. */
static inline const Series *match_series(const Match *match) {
  return match->base ? match->base : match->other;
}

/* Element `index` of each run. One that is missing has no type. */
Element match_base(const Match *match, size_t index);
Element match_partner(const Match *match, size_t index);
/* The series of that partner, which must exist. */
const Series *match_partner_series(const Match *match, size_t index);
/* The first index from `index` on whose two values may differ, or `count`. Stops early, at a
 * multiple of RELEASE_INTERVAL. */
size_t match_skip_equal(const Match *match, size_t index);
