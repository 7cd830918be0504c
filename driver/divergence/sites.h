/* The sites of the traced builds that are compared, as pass/trace lists them. */
#pragma once

#include "abi/trace.h"
#include "capture/build.h"
#include "compare/value.h"

/* A value is a row of equal lanes. */
typedef struct {
  BmoaType type;
  guint8 lanes, lane_bytes;
  bool is_constant; /* in the source of every build that has it */
} Shape;

enum { MAX_DESCRIBED_OPERANDS = 12 };

/* Its texts are interned. */
typedef struct {
  guint64 key;
  BmoaSiteKind kind;
  const char *operation, *function, *symbol, *file;
  const char *source; /* of a unit that has it */
  bool is_fortran;
  int line;
  Shape result; /* without lanes if there is none */
  Shape operands[MAX_DESCRIBED_OPERANDS];
  unsigned operand_count, operand_bytes, pointer_count;
} TraceSite;

/* Of TraceSite. A site is known by its index; 0 stands for none. */
typedef GArray Sites;

Sites *sites_new(void);
/* Adds the sites that a unit's compile listed in the file `path`. */
bool sites_read(Sites *sites, const char *path, const Unit *unit, GError **error);
/* Sorts them by key. Of several with one key, the first that was added stays. */
void sites_settle(Sites *sites);

static inline const TraceSite *site_at(const Sites *sites, unsigned index) {
  return &g_array_index(sites, TraceSite, index < sites->len ? index : 0);
}

static inline unsigned shape_bytes(Shape shape) {
  return shape.lanes * shape.lane_bytes;
}
Value shape_lane(Shape shape, const guint8 *bytes, unsigned lane);

/* Whether it makes a number, and does not only pass one on. */
bool site_computes(const TraceSite *site);
/* Whether its result can be a running sum or product. */
bool site_accumulates(const TraceSite *site);
