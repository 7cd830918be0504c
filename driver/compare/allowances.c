/* The rules by which a spread excuses a difference. */
#include "compare/tally.h"

#include <math.h>

/* Sides deviate if they are this many spreads apart. */
static const double far_beyond = 8;
/* A variant then gets a limit between the spread and that gap, well away from both. */
static const double least_margin = 4, largest_margin = 32;
enum { MANY_PARTS = 16, MARGINAL_SHARE = 20 };

/* The spread that excuses a part. If the candidate alone varies, and never comes to the baseline's
 * steady value, then that is its deviation, unless the clock is why. */
static double excusing_spread(const Spreads *spreads, const Part *part) {
  if (part->seen & SEEN(SEEN_IN_MARKED_BUILD) ||
      (part->ends_with_clock && !(part->seen & SEEN(SEEN_ACROSS_CLOCKS))))
    return INFINITY;
  bool excuses = part->seen & (SEEN(SEEN_IN_BASELINE) | SEEN(SEEN_WITH_JUMPING_CLOCK)) ||
                 !spreads->across || part->across != spreads->across;
  return excuses ? part->spread : 0;
}

/* What the parts of a spot that vary in repeats have in common. */
typedef struct {
  size_t count;
  bool by_chance;  /* some were equal in one repeat and not in another, so others may vary too */
  double relative; /* their median relative spread if it is like rounding, or else 0 */
} Pattern;

static int by_size(gconstpointer a, gconstpointer b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static Pattern pattern_of(const Spreads *spreads, const Tally *tally) {
  enum { EXAMINED = 1 << 12 };
  Pattern pattern = {0};
  g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint i = 0, step = tally->parts->len / EXAMINED + 1; i < tally->parts->len; i++) {
    const Part *part = &g_array_index(tally->parts, Part, i);
    if (!part->repeats)
      continue;
    pattern.by_chance |= part->repeats != spreads->repeats;
    double size = part->magnitude > 0 ? part->spread / part->magnitude : INFINITY;
    if (pattern.count++ % step == 0)
      g_array_append_val(sizes, size);
  }
  g_array_sort(sizes, by_size);
  double median = sizes->len ? g_array_index(sizes, double, sizes->len / 2) : 0;
  pattern.relative = median <= ROUNDING_LIKE ? median : 0;
  return pattern;
}

/* Among many parts, some vary less than they can, by chance. */
static double least_relative_spread(Pattern pattern) {
  return pattern.by_chance && pattern.count >= MANY_PARTS ? pattern.relative : 0;
}

static double spread_of(const Spreads *spreads, const Part *part, Pattern pattern) {
  return fmax(excusing_spread(spreads, part), least_relative_spread(pattern) * part->magnitude);
}

static Spot *start_spot(Variation *variation, const Tally *tally, Pattern pattern) {
  Spot *spot = variation_add_spot(variation, tally->name);
  spot->relative = far_beyond * least_relative_spread(pattern);
  spot->gap = tally->overflowed ? far_beyond * tally->largest_spread : 0;
  spot->allows_nan = tally->has_nan;
  spot->allows_infinity = tally->has_infinity;
  return spot;
}

static void allow(Spot *spot, const Part *part, double gap) {
  g_array_append_vals(spot->allowances, &(Allowance){part->number, gap}, 1);
}

void spreads_allow_variation(const Spreads *spreads, Variation *variation) {
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, spreads->tallies);
  for (const Tally *tally; g_hash_table_iter_next(&iterator, (gpointer *)&tally, NULL);) {
    Pattern pattern = pattern_of(spreads, tally);
    Spot *spot = start_spot(variation, tally, pattern);
    for (guint i = 0; i < tally->parts->len; i++) {
      const Part *part = &g_array_index(tally->parts, Part, i);
      if (excusing_spread(spreads, part) > 0)
        allow(spot, part, far_beyond * spread_of(spreads, part, pattern));
    }
  }
}

static bool deviates(const Part *part) {
  return part->seen & SEEN(SEEN_DEVIATING);
}

static void allow_less_than_deviation(Spot *spot, const Part *part, double spread) {
  double margin = spread > 0 && isfinite(spread) ? sqrt(part->deviation / spread) : 1;
  allow(spot, part, spread * CLAMP(margin, least_margin, largest_margin));
}

static int by_part(gconstpointer a, gconstpointer b) {
  guint64 x = ((const Allowance *)a)->part;
  guint64 y = ((const Allowance *)b)->part;
  return (x > y) - (x < y);
}

static void allow_agreement(const Spreads *spreads, const Tally *tally, Pattern pattern,
                            Spot *spot) {
  bool is_large = tally->parts->len > MAX_ALLOWANCES;
  bool may_spread = pattern.by_chance || pattern.count > MAX_ALLOWANCES;
  bool follows_clock = false;
  for (guint i = 0; i < tally->parts->len; i++) {
    const Part *part = &g_array_index(tally->parts, Part, i);
    follows_clock |= !part->repeats && !(part->seen & SEEN(SEEN_IN_MARKED_BUILD));
    spot->unjudged += !deviates(part) && !pattern.relative && excusing_spread(spreads, part) > 0;
    if (deviates(part) && spot->allowances->len < MAX_ALLOWANCES)
      allow_less_than_deviation(spot, part, spread_of(spreads, part, pattern));
    else if (!deviates(part) && !is_large)
      allow(spot, part, INFINITY);
  }
  if (!tally->deviates && (may_spread || follows_clock || is_large)) {
    g_array_set_size(spot->allowances, 0);
    spot->gap = INFINITY;
  } else if (may_spread && pattern.relative) {
    spot->gap = far_beyond * tally->largest_spread;
  } else if (pattern.count > MAX_ALLOWANCES) {
    spot->gap = INFINITY;
  }
  /* What the rest are allowed must not excuse these. */
  for (guint i = 0; spot->gap > 0 && i < tally->other_deviations->len; i++) {
    const Part *part = &g_array_index(tally->other_deviations, Part, i);
    allow_less_than_deviation(spot, part, spread_of(spreads, part, pattern));
  }
  g_array_sort(spot->allowances, by_part);
}

static const char *reason_of(const Spreads *spreads, const Part *part) {
  if (deviates(part))
    return excusing_spread(spreads, part) > 0 && isfinite(part->deviation) ? "spread" : NULL;
  if (part->seen & SEEN(SEEN_IN_MARKED_BUILD))
    return "build";
  return part->repeats || part->seen & SEEN(SEEN_IN_VARIANT) ? "varies" : "clock";
}

/* Lists one example for each reason. */
static void list_examples(const Spreads *spreads, const Tally *tally) {
  g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint e = 0; e < tally->examples->len; e++) {
    const Example *example = &g_array_index(tally->examples, Example, e);
    const Part *own = tally_part(tally, example->part);
    const char *reason = own ? reason_of(spreads, own) : NULL;
    if (!reason || !g_hash_table_add(listed, (gpointer)reason))
      continue;
    json_int_t count = 0;
    for (guint i = 0; i < tally->parts->len; i++)
      count += g_strcmp0(reason, reason_of(spreads, &g_array_index(tally->parts, Part, i))) == 0;
    json_object_update_new(example->entry, json_pack("{ss sI}", "reason", reason, "count", count));
    json_array_append(example->list, example->entry);
  }
}

void spreads_allow_agreement(const Spreads *spreads, Variation *variation) {
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, spreads->tallies);
  for (const Tally *tally; g_hash_table_iter_next(&iterator, (gpointer *)&tally, NULL);) {
    Pattern pattern = pattern_of(spreads, tally);
    allow_agreement(spreads, tally, pattern, start_spot(variation, tally, pattern));
    list_examples(spreads, tally);
  }
}

static gboolean is_marginal(gpointer data, gpointer same G_GNUC_UNUSED, gpointer spreads) {
  const Tally *tally = data;
  size_t deviating = tally->other_deviations->len;
  size_t varying = 0;
  for (guint i = 0; i < tally->parts->len; i++) {
    const Part *part = &g_array_index(tally->parts, Part, i);
    /* On a busy machine, a race often has the same winner several times in a row. */
    if (deviates(part) && part->repeats && excusing_spread(spreads, part) == 0)
      return TRUE;
    deviating += deviates(part);
    varying += part->repeats != 0;
  }
  return deviating && deviating * MARGINAL_SHARE < varying;
}

bool spreads_are_marginal(const Spreads *spreads) {
  return g_hash_table_find(spreads->tallies, is_marginal, (gpointer)spreads) != NULL;
}
