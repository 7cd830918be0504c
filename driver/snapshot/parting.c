/* Twins that agree compute the same intermediate values, in whatever order and lanes. So they part
 * where one computes a value that the other never has. */
#include "snapshot/twins.h"

#include <math.h>

/* Without its sign, which compilers move about. 0 for what tells nothing. */
static guint64 key_of(const Intermediate *result) {
  float narrow = 0;
  double value = 0;
  memcpy(&narrow, &result->bits, sizeof narrow);
  memcpy(&value, &result->bits, sizeof value);
  value = fabs(result->size == sizeof value ? value : narrow);
  guint64 key = 0;
  memcpy(&key, &value, sizeof key);
  return isfinite(value) ? key : 0;
}

/* A value's key -> 1 + the index of the result that first had it. */
static GHashTable *first_times(const Call *call) {
  GHashTable *times = g_hash_table_new(NULL, NULL);
  for (guint i = call->intermediates->len; i-- > 0;)
    g_hash_table_insert(
        times, GSIZE_TO_POINTER(key_of(&g_array_index(call->intermediates, Intermediate, i))),
        GUINT_TO_POINTER(i + 1));
  return times;
}

/* The first result from `start` on that `others` lacks, or NULL. `*latest` becomes the last time at
 * which the others computed one of those before it. */
static const Intermediate *first_own(const Call *call, guint start, GHashTable *others,
                                     guint *latest) {
  for (guint i = start; i < call->intermediates->len; i++) {
    const Intermediate *result = &g_array_index(call->intermediates, Intermediate, i);
    guint time = GPOINTER_TO_UINT(g_hash_table_lookup(others, GSIZE_TO_POINTER(key_of(result))));
    if (key_of(result) && !time)
      return result;
    *latest = key_of(result) ? MAX(*latest, time) : *latest;
  }
  return NULL;
}

/* Where all arithmetic agrees, a choice differs: most likely at a tie, or else at any comparison.
 */
static Place place_of(const Call *call, const Intermediate *own) {
  static const FlagGoal suspects[] = {GOAL_TIE, GOAL_OUTCOME, GOAL_OPERATION};
  const GArray *flags = image_layout(call->routine->program->image)->flags;
  if (own)
    return g_array_index(flags, Flag, own->flag).place;
  for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++)
    FOR_EACH (const guint32, flag, call->flags)
      if (g_array_index(flags, Flag, *flag).goal == suspects[i])
        return g_array_index(flags, Flag, *flag).place;
  return call->routine->place;
}

json_t *twins_parting_lines(const Call *scalar, const Call *simd) {
  g_autoptr(GHashTable) of_scalar = first_times(scalar);
  g_autoptr(GHashTable) of_simd = first_times(simd);
  guint agreed = 0;
  guint unused = 0;
  const Intermediate *missing = first_own(scalar, 0, of_simd, &agreed);
  /* Idle lanes compute values of their own before that. */
  const Intermediate *alien = missing ? first_own(simd, agreed, of_scalar, &unused) : NULL;
  if (!alien && (missing || scalar->intermediates->len))
    alien = first_own(simd, 0, of_scalar, &unused);
  json_t *lines = json_array();
  Place places[] = {place_of(simd, alien), place_of(scalar, missing)};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
    if (places[i].file)
      json_array_append_new(
          lines, json_pack("{so si}", "file", json_text(places[i].file), "line", places[i].line));
  return lines;
}
