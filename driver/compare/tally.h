/* The inside of Spreads, for spreads.c and allowances.c. */
#pragma once

#include "compare/spreads.h"

#define SEEN(sighting) (1U << (sighting))

/* The most allowances that a spot keeps, and the most parts that are tallied in it. */
enum { MAX_ALLOWANCES = 4096, MAX_PARTS = 1 << 21 };

typedef struct {
  guint64 number;
  double spread, magnitude; /* in repeats of the sides */
  double deviation;
  guint32 repeats, across; /* a bit for each such comparison in which it differed */
  guint32 seen;            /* a SEEN for each sighting */
  bool ends_with_clock;    /* a jumping clock turned it from or into a NaN or an infinity */
} Part;

typedef struct {
  guint64 part;
  json_t *entry, *list;
} Example;

typedef struct {
  guint64 name;
  GArray *parts; /* of Part; the first `sorted` are sorted and distinct */
  guint sorted;
  GArray *examples;
  GArray *other_deviations; /* of Part, some of those that deviate and never varied */
  double largest_spread;    /* that is finite */
  bool overflowed, deviates, has_nan, has_infinity;
} Tally;

struct Spreads {
  GHashTable *tallies;     /* by name */
  guint32 repeats, across; /* a bit for each such comparison that has ended */
};

Part *tally_part(const Tally *tally, guint64 number);
