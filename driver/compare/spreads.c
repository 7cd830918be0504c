#include "compare/tally.h"

#include <math.h>

enum { MAX_EXAMPLES = 8 };
/* With another clock, a value that is no longer a NaN may still be rounded otherwise. */
static const double same_but_for_rounding = 1e-6;

static void example_clear(gpointer example) {
  json_decref(((Example *)example)->entry);
}

static void tally_free(gpointer data) {
  Tally *tally = data;
  g_array_unref(tally->parts);
  g_array_unref(tally->examples);
  g_array_unref(tally->other_deviations);
  g_free(tally);
}

Spreads *spreads_new(void) {
  Spreads spreads = {.tallies =
                         g_hash_table_new_full(g_int64_hash, g_int64_equal, tally_free, NULL)};
  return g_memdup2(&spreads, sizeof spreads);
}

void spreads_free(Spreads *spreads) {
  g_hash_table_unref(spreads->tallies);
  g_free(spreads);
}

static Tally *tally_named(const Spreads *spreads, guint64 name) {
  return name ? g_hash_table_lookup(spreads->tallies, &name) : NULL;
}

static Tally *add_tally(Spreads *spreads, guint64 name) {
  Tally *tally = tally_named(spreads, name);
  if (tally)
    return tally;
  tally = g_new(Tally, 1);
  *tally = (Tally){.name = name,
                   .parts = g_array_new(FALSE, FALSE, sizeof(Part)),
                   .examples = g_array_new(FALSE, FALSE, sizeof(Example)),
                   .other_deviations = g_array_new(FALSE, FALSE, sizeof(Part))};
  g_array_set_clear_func(tally->examples, example_clear);
  g_hash_table_add(spreads->tallies, tally);
  return tally;
}

static int by_number(const void *a, const void *b) {
  guint64 x = ((const Part *)a)->number;
  guint64 y = ((const Part *)b)->number;
  return (x > y) - (x < y);
}

Part *tally_part(const Tally *tally, guint64 number) {
  return tally->sorted ? bsearch(&(Part){.number = number}, tally->parts->data, tally->sorted,
                                 sizeof(Part), by_number)
                       : NULL;
}

static void merge_part(Part *into, const Part *part) {
  into->spread = fmax(into->spread, part->spread);
  into->magnitude = fmax(into->magnitude, part->magnitude);
  into->repeats |= part->repeats;
  into->seen |= part->seen;
  into->ends_with_clock |= part->ends_with_clock;
}

/* The bit of the comparison that follows those in `ended`. */
static guint32 next_bit(guint32 ended) {
  return ended + 1;
}

static void add_variation(const Spreads *spreads, Tally *tally, const Sample *sample,
                          Sighting sighting) {
  bool is_special = sample->mismatch == MISMATCH_NAN || sample->mismatch == MISMATCH_INFINITY;
  Part part = {.number = sample->position.parts[0],
               .seen = SEEN(sighting),
               .ends_with_clock = is_special && sighting == SEEN_WITH_JUMPING_CLOCK};
  if (sighting <= SEEN_IN_CANDIDATE) {
    part.spread = fmax(sample->gap, DBL_TRUE_MIN);
    part.magnitude = sample->magnitude;
    part.repeats = next_bit(spreads->repeats);
    tally->largest_spread = fmax(tally->largest_spread, isinf(sample->gap) ? 0 : sample->gap);
  }
  /* A rate is infinite whenever its time is zero. Only the baseline can excuse a NaN. */
  tally->has_infinity |= sample->mismatch == MISMATCH_INFINITY;
  tally->has_nan |= sample->mismatch == MISMATCH_NAN &&
                    (sighting == SEEN_IN_BASELINE || sighting == SEEN_WITH_JUMPING_CLOCK);
  Part *known = tally_part(tally, part.number);
  if (known)
    merge_part(known, &part);
  else if (tally->parts->len < MAX_PARTS)
    g_array_append_val(tally->parts, part);
  else
    tally->overflowed |= sighting <= SEEN_IN_CANDIDATE;
}

static void add_comparison(const Spreads *spreads, Tally *tally, const Sample *sample,
                           Sighting sighting) {
  if (!tally || (sighting == SEEN_ACROSS_CLOCKS && !sample->mismatch &&
                 sample->gap <= same_but_for_rounding * sample->magnitude))
    return;
  double deviation = sample->mismatch ? INFINITY : sample->gap;
  for (int run = 0; run < 2; run++) {
    Part *part = tally_part(tally, sample->position.parts[run]);
    if (part) {
      part->seen |= SEEN(sighting);
      part->across |= sighting == SEEN_ACROSS ? next_bit(spreads->across) : 0;
      part->deviation = sighting == SEEN_DEVIATING ? deviation : part->deviation;
    } else if (run == 0 && sighting == SEEN_DEVIATING &&
               tally->other_deviations->len < MAX_ALLOWANCES) {
      Part steady = {sample->position.parts[0], 0, sample->magnitude, deviation,
                     .seen = SEEN(sighting)};
      g_array_append_val(tally->other_deviations, steady);
    }
  }
  tally->deviates |= sighting == SEEN_DEVIATING;
}

bool spreads_add(Spreads *spreads, const Sample *sample, Sighting sighting) {
  const Position *position = &sample->position;
  if (sighting >= SEEN_ACROSS) {
    Tally *own = tally_named(spreads, position->spot);
    add_comparison(spreads, own, sample, sighting);
    add_comparison(spreads, tally_named(spreads, position->alias), sample, sighting);
    const Part *part =
        own && sighting == SEEN_DEVIATING ? tally_part(own, position->parts[0]) : NULL;
    return part && part->repeats && own->examples->len < 2 * MAX_EXAMPLES;
  }
  /* An alias may stand for several outputs, so it excuses no deviation of the sides. */
  if (position->alias)
    add_variation(spreads, add_tally(spreads, position->alias), sample, SEEN_IN_VARIANT);
  Tally *tally = add_tally(spreads, position->spot);
  bool is_new = !tally_part(tally, position->parts[0]);
  add_variation(spreads, tally, sample, sighting);
  return is_new && tally->examples->len < MAX_EXAMPLES;
}

void spreads_add_example(Spreads *spreads, const Sample *sample, json_t *entry, json_t *list) {
  g_array_append_vals(tally_named(spreads, sample->position.spot)->examples,
                      &(Example){sample->position.parts[0], entry, list}, 1);
}

static void sort_parts(gpointer data, gpointer same G_GNUC_UNUSED, gpointer unused G_GNUC_UNUSED) {
  Tally *tally = data;
  if (tally->sorted == tally->parts->len)
    return;
  g_array_sort(tally->parts, by_number);
  Part *parts = (Part *)tally->parts->data;
  guint last = 0;
  for (guint i = 1; i < tally->parts->len; i++) {
    if (parts[i].number == parts[last].number)
      merge_part(&parts[last], &parts[i]);
    else
      parts[++last] = parts[i];
  }
  tally->sorted = g_array_set_size(tally->parts, last + 1)->len;
}

void spreads_end_comparison(Spreads *spreads, Sighting sighting) {
  g_hash_table_foreach(spreads->tallies, sort_parts, NULL);
  if (sighting <= SEEN_IN_CANDIDATE)
    spreads->repeats |= next_bit(spreads->repeats);
  if (sighting == SEEN_ACROSS)
    spreads->across |= next_bit(spreads->across);
}

/* Whether only the candidate varies it, and has not yet given the baseline's value. */
static bool has_stayed_apart(const Spreads *spreads, const Part *part) {
  return (part->seen & ~SEEN(SEEN_ACROSS)) == SEEN(SEEN_IN_CANDIDATE) &&
         part->across == spreads->across;
}

bool spreads_need(const Spreads *spreads, Sighting sighting) {
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, spreads->tallies);
  for (const Tally *tally; g_hash_table_iter_next(&iterator, (gpointer *)&tally, NULL);)
    FOR_EACH (const Part, part, tally->parts)
      if (sighting == SEEN_ACROSS ? has_stayed_apart(spreads, part) : part->ends_with_clock)
        return true;
  return false;
}

bool spreads_have(const Spreads *spreads, const Position *position) {
  return tally_named(spreads, position->spot) != NULL;
}

bool spreads_are_empty(const Spreads *spreads) {
  return g_hash_table_size(spreads->tallies) == 0;
}
