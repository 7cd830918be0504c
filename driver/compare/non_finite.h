/* An output that is a NaN or an infinity in one run only, and what a trap says of its origin. */
#pragma once

#include "compare/comparison.h"

/* Each is worse than the one before. */
typedef enum { OUTPUT_FINITE, OUTPUT_INFINITE, OUTPUT_NAN, OUTPUT_MISSING } OutputClass;

typedef struct {
  OutputClass kinds[2]; /* in the two runs */
  guint32 tag;          /* of the second run's NaN (see abi/trap.h), or 0 */
} OutputState;

OutputState non_finite_state(const Comparator *comparator, const Observation *first,
                             const Observation *second, const char *id);

typedef struct {
  guint32 tag;
  GStrv frames; /* addresses and files by turns */
} TrapSite;

/* Of TrapSite, each once, in the order in which they arose in the run. */
GArray *non_finite_sites(const Observation *run);
/* Whether the trap gave up before the run had ended. */
bool non_finite_gave_up(const Observation *run);
