/* A variation as evidence stores it:
 *
 *   {"spots": {NAME: [GAP, RELATIVE, NAN, INFINITY, UNJUDGED, [[PART, GAP]...]]},
 *    "texts": {FILE: [[WORD...], [MASK...]]}, "names": [MASK...]}
 *
 * A MASK is [[FIELD...], [LINE...], FILES]. Hashes are hex, and an infinite GAP is null. */
#include "compare/variation.h"

#include <math.h>

enum { HEX_SIZE = 17 };

static const char *hex_of(guint64 hash, char text[HEX_SIZE]) {
  g_snprintf(text, HEX_SIZE, "%" G_GINT64_MODIFIER "x", hash);
  return text;
}

static guint64 hash_from_hex(const char *text) {
  return text ? g_ascii_strtoull(text, NULL, 16) : 0;
}

static json_t *hashes_to_json(const GArray *hashes) {
  json_t *array = json_array();
  for (guint i = 0; i < hashes->len; i++)
    json_array_append_new(
        array, json_string(hex_of(g_array_index(hashes, guint64, i), (char[HEX_SIZE]){0})));
  return array;
}

static void hashes_from_json(GArray *hashes, const json_t *array) {
  for (size_t i = 0; i < json_array_size(array); i++)
    g_array_append_vals(hashes,
                        &(guint64){hash_from_hex(json_string_value(json_array_get(array, i)))}, 1);
}

static json_t *gap_to_json(double gap) {
  return isfinite(gap) ? json_real(gap) : json_null();
}

static double gap_from_json(const json_t *gap) {
  return json_is_null(gap) ? INFINITY : json_number_value(gap);
}

static json_t *masks_to_json(const GPtrArray *masks) {
  json_t *array = json_array();
  for (guint i = 0; i < masks->len; i++) {
    const Mask *mask = masks->pdata[i];
    json_array_append_new(array, json_pack("[ooI]", hashes_to_json(mask->fields),
                                           hashes_to_json(mask->lines), (json_int_t)mask->files));
  }
  return array;
}

static void masks_from_json(GPtrArray *masks, const json_t *array) {
  for (size_t i = 0; i < json_array_size(array); i++) {
    const json_t *entry = json_array_get(array, i);
    Mask *mask = mask_new();
    hashes_from_json(mask->fields, json_array_get(entry, 0));
    hashes_from_json(mask->lines, json_array_get(entry, 1));
    mask->files = (size_t)json_integer_value(json_array_get(entry, 2));
    g_ptr_array_add(masks, mask);
  }
}

static json_t *spot_to_json(const Spot *spot) {
  json_t *allowances = json_array();
  for (guint i = 0; i < spot->allowances->len; i++) {
    const Allowance *own = &g_array_index(spot->allowances, Allowance, i);
    json_array_append_new(allowances,
                          json_pack("[Io]", (json_int_t)own->part, gap_to_json(own->gap)));
  }
  return json_pack("[ofbbIo]", gap_to_json(spot->gap), spot->relative, spot->allows_nan,
                   spot->allows_infinity, (json_int_t)spot->unjudged, allowances);
}

static void spot_from_json(Spot *spot, const json_t *entry) {
  enum { GAP, RELATIVE, ALLOWS_NAN, ALLOWS_INFINITY, UNJUDGED, ALLOWANCES };
  spot->gap = gap_from_json(json_array_get(entry, GAP));
  spot->relative = json_number_value(json_array_get(entry, RELATIVE));
  spot->allows_nan = json_is_true(json_array_get(entry, ALLOWS_NAN));
  spot->allows_infinity = json_is_true(json_array_get(entry, ALLOWS_INFINITY));
  spot->unjudged = (size_t)json_integer_value(json_array_get(entry, UNJUDGED));
  const json_t *allowances = json_array_get(entry, ALLOWANCES);
  for (size_t i = 0; i < json_array_size(allowances); i++) {
    const json_t *own = json_array_get(allowances, i);
    Allowance allowance = {(guint64)json_integer_value(json_array_get(own, 0)),
                           gap_from_json(json_array_get(own, 1))};
    g_array_append_val(spot->allowances, allowance);
  }
}

json_t *variation_to_json(const Variation *variation) {
  json_t *spots = json_object();
  json_t *texts = json_object();
  char hex[HEX_SIZE];
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, variation->spots);
  for (const Spot *spot; g_hash_table_iter_next(&iterator, (gpointer *)&spot, NULL);)
    json_object_set_new(spots, hex_of(spot->name, hex), spot_to_json(spot));
  g_hash_table_iter_init(&iterator, variation->texts);
  for (const TextMasks *text; g_hash_table_iter_next(&iterator, (gpointer *)&text, NULL);)
    json_object_set_new(
        texts, hex_of(text->file, hex),
        json_pack("[oo]", hashes_to_json(text->build_words), masks_to_json(text->masks)));
  return json_pack("{so so so}", "spots", spots, "texts", texts, "names",
                   masks_to_json(variation->names));
}

bool variation_from_json(Variation *variation, const json_t *json) {
  json_t *spots = json_object_get(json, "spots");
  json_t *texts = json_object_get(json, "texts");
  const char *name;
  const json_t *entry;
  json_object_foreach (spots, name, entry)
    spot_from_json(variation_add_spot(variation, hash_from_hex(name)), entry);
  json_object_foreach (texts, name, entry) {
    TextMasks *text = variation_add_text_masks(variation, hash_from_hex(name));
    hashes_from_json(text->build_words, json_array_get(entry, 0));
    masks_from_json(text->masks, json_array_get(entry, 1));
  }
  masks_from_json(variation->names, json_object_get(json, "names"));
  return json_is_object(spots) && json_is_object(texts);
}

/* `elements` is true, or lists them. */
static void add_version_1_spot(Variation *variation, guint64 name, const json_t *elements) {
  Spot *spot = variation_add_spot(variation, name);
  spot->gap = json_is_true(elements) ? INFINITY : 0;
  spot->allows_nan = spot->allows_infinity = true;
  for (size_t i = 0; i < json_array_size(elements); i++) {
    Allowance allowance = {(guint64)json_integer_value(json_array_get(elements, i)), INFINITY};
    g_array_append_val(spot->allowances, allowance);
  }
}

/* It has "value PREFIX KEY": true, or {COLUMN: ELEMENTS}. */
void variation_from_version_1(Variation *variation, const json_t *unstable) {
  const char *key;
  const json_t *entry;
  json_object_foreach ((json_t *)unstable, key, entry) {
    if (!g_str_has_prefix(key, "value "))
      continue;
    guint64 output = hash_text(HASH_START, key + strlen("value "));
    for (unsigned column = 0; column <= BMOA_MAX_COLUMN; column++) {
      char number[HEX_SIZE];
      g_snprintf(number, sizeof number, "%u", column);
      const json_t *elements = json_is_true(entry) ? entry : json_object_get(entry, number);
      if (elements)
        add_version_1_spot(variation, hash_number(output, column), elements);
    }
  }
}
