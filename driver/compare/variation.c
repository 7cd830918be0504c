#include "compare/variation.h"

#include <math.h>

static void spot_free(gpointer spot) {
  g_array_unref(((Spot *)spot)->allowances);
  g_free(spot);
}

Variation variation_new(void) {
  return (Variation){
      g_hash_table_new_full(g_int64_hash, g_int64_equal, spot_free, NULL),
      g_hash_table_new_full(g_int64_hash, g_int64_equal, (GDestroyNotify)text_masks_free, NULL),
      g_ptr_array_new_with_free_func((GDestroyNotify)mask_free)};
}

void variation_clear(Variation *variation) {
  g_hash_table_unref(variation->spots);
  g_hash_table_unref(variation->texts);
  g_ptr_array_unref(variation->names);
}

Spot *variation_add_spot(Variation *variation, guint64 name) {
  Spot *spot = g_new(Spot, 1);
  *spot = (Spot){.name = name, .allowances = g_array_new(FALSE, FALSE, sizeof(Allowance))};
  g_hash_table_add(variation->spots, spot);
  return spot;
}

const Spot *variation_spot(const Variation *variation, guint64 name) {
  return g_hash_table_lookup(variation->spots, &name);
}

static int by_part(const void *a, const void *b) {
  guint64 x = ((const Allowance *)a)->part;
  guint64 y = ((const Allowance *)b)->part;
  return (x > y) - (x < y);
}

static double allowed_gap(const Spot *spot, const Sample *sample) {
  for (int run = 0; run < 2 && spot->allowances->len; run++) {
    const Allowance *own =
        bsearch(&(Allowance){.part = sample->position.parts[run]}, spot->allowances->data,
                spot->allowances->len, sizeof *own, by_part);
    if (own)
      return own->gap;
  }
  return fmax(spot->gap, spot->relative * sample->magnitude);
}

static bool spot_allows(const Spot *spot, const Sample *sample) {
  if (!spot)
    return false;
  double allowed = allowed_gap(spot, sample);
  if (sample->mismatch == MISMATCH_NAN)
    return allowed > 0 && spot->allows_nan;
  if (sample->mismatch == MISMATCH_INFINITY)
    return allowed > 0 && spot->allows_infinity;
  return allowed > 0 && sample->gap <= allowed;
}

bool variation_allows(const Variation *variation, const Sample *sample) {
  const Position *position = &sample->position;
  return spot_allows(variation_spot(variation, position->spot), sample) ||
         (position->alias && spot_allows(variation_spot(variation, position->alias), sample));
}

const TextMasks *variation_text_masks(const Variation *variation, guint64 file) {
  return g_hash_table_lookup(variation->texts, &file);
}

TextMasks *variation_add_text_masks(Variation *variation, guint64 file) {
  if (!g_hash_table_contains(variation->texts, &file))
    g_hash_table_add(variation->texts, text_masks_new(file));
  return g_hash_table_lookup(variation->texts, &file);
}
