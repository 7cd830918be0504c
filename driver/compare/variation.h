/* What a comparator sets aside, as experiments have shown it (see learning.h). */
#pragma once

#include "compare/mask.h"
#include "compare/metrics.h"

/* A spot is where outputs of one sort stand in any run, such as one column of a printf's values or
 * of lines with one wording. It goes by a hash. Its parts are elements, lines or words of 4 bytes.
 */
typedef struct {
  guint64 spot;
  guint64 alias;    /* a wider name for an output whose own varies, or 0 */
  guint64 parts[2]; /* in each run */
} Position;

/* What follows the hash of an output to name its spots. Numbers name columns. */
enum { SPOT_COUNT = 1 << 30, SPOT_WORDS, SPOT_SIZE, SPOT_ORDER, SPOT_WHOLE };

/* Runs whose relative difference is below this vary by rounding, as after a race. */
#define ROUNDING_LIKE 1e-3

/* How much two runs differ at a position. */
typedef struct {
  Position position;
  double gap; /* 1 where there is no measure */
  double magnitude;
  Mismatch mismatch;
} Sample;

typedef struct {
  guint64 part;
  double gap; /* may be infinite */
} Allowance;

typedef struct {
  guint64 name;
  GArray *allowances;   /* of Allowance, sorted by part */
  double gap, relative; /* what the other parts are allowed */
  bool allows_nan, allows_infinity;
  size_t unjudged; /* the number of parts whose runs share not even their first digits */
} Spot;

typedef struct {
  GHashTable *spots; /* of Spot, by name */
  GHashTable *texts; /* of TextMasks, by the hash of the file */
  GPtrArray *names;  /* of Mask, for paths */
} Variation;

Variation variation_new(void);
void variation_clear(Variation *variation);
json_t *variation_to_json(const Variation *variation);
/* Adds to `variation`. False if `json` is damaged. */
bool variation_from_json(Variation *variation, const json_t *json);
/* The same from the "unstable" of a comparator of version 1. Only its values are taken. */
void variation_from_version_1(Variation *variation, const json_t *unstable);

/* Replaces any spot of that name. */
Spot *variation_add_spot(Variation *variation, guint64 name);
const Spot *variation_spot(const Variation *variation, guint64 name);
bool variation_allows(const Variation *variation, const Sample *sample);

/* NULL if there are none. */
const TextMasks *variation_text_masks(const Variation *variation, guint64 file);
TextMasks *variation_add_text_masks(Variation *variation, guint64 file);
