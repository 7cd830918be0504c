#include "compare/mask.h"

#include "compare/text_scan.h"

/* Matching runs takes the product of both lengths. */
enum { MAX_MATCHING_STEPS = 1 << 20 };

Mask *mask_new(void) {
  Mask mask = {.fields = g_array_new(FALSE, FALSE, sizeof(guint64)),
               .lines = g_array_new(FALSE, FALSE, sizeof(guint64))};
  return g_memdup2(&mask, sizeof mask);
}

void mask_free(Mask *mask) {
  g_array_unref(mask->fields);
  g_array_unref(mask->lines);
  g_free(mask);
}

TextMasks *text_masks_new(guint64 file) {
  TextMasks text = {file, g_ptr_array_new_with_free_func((GDestroyNotify)mask_free),
                    g_array_new(FALSE, FALSE, sizeof(guint64))};
  return g_memdup2(&text, sizeof text);
}

void text_masks_free(TextMasks *text) {
  g_ptr_array_unref(text->masks);
  g_array_unref(text->build_words);
  g_free(text);
}

static guint place_in(const GArray *sorted, guint64 number) {
  guint low = 0;
  for (guint high = sorted->len; low < high;) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(sorted, guint64, middle) < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool sorted_has(const GArray *sorted, guint64 number) {
  guint place = place_in(sorted, number);
  return place < sorted->len && g_array_index(sorted, guint64, place) == number;
}

void sorted_add(GArray *sorted, guint64 number) {
  if (!sorted_has(sorted, number))
    g_array_insert_val(sorted, place_in(sorted, number), number);
}

static bool is_in_word(char c) {
  return g_ascii_isalnum(c) || (guchar)c >= 0x80;
}

static GArray *fields_of(Span text, bool is_line) {
  GArray *fields = g_array_new(FALSE, FALSE, sizeof(Field));
  const char *end = span_end(text);
  for (const char *start = text.data, *p; start < end; start = p) {
    p = is_line ? skip_number(start, end, start == text.data || !is_in_word(start[-1])) : start;
    while ((p > start || is_in_word(*start)) && p < end && is_in_word(*p))
      p++;
    p = MAX(p, start + 1);
    Span own = span_between(start, p);
    guint64 hash = is_line ? wording_hash(own) : hash_span(HASH_START, own);
    if (!is_line || !g_ascii_isspace(*start))
      g_array_append_vals(fields, &(Field){own, MAX(hash, FIELD_FIRST_HASH)}, 1);
  }
  return fields;
}

GArray *fields_of_line(Span line) {
  return fields_of(line, true);
}

GArray *fields_of_path(const char *path) {
  return fields_of(span_of_text(path), false);
}

static bool field_fits(guint64 wanted, const Field *field) {
  return wanted == field->hash || (wanted == FIELD_ANY && is_in_word(span_end(field->text)[-1]));
}

bool mask_fits(const Mask *mask, const GArray *fields) {
  bool fits = mask->fields->len == fields->len;
  for (guint i = 0; fits && i < fields->len; i++)
    fits = field_fits(g_array_index(mask->fields, guint64, i), &g_array_index(fields, Field, i));
  return fits;
}

guint64 mask_hash(const Mask *mask) {
  return hash_span(HASH_START, (Span){mask->fields->data, mask->fields->len * sizeof(guint64)});
}

Mask *masks_add(GPtrArray *masks, Mask *mask) {
  for (guint i = 0; i < masks->len; i++) {
    const GArray *known = ((const Mask *)masks->pdata[i])->fields;
    if (known->len == mask->fields->len &&
        (!known->len ||
         memcmp(known->data, mask->fields->data, known->len * sizeof(guint64)) == 0)) {
      mask_free(mask);
      return masks->pdata[i];
    }
  }
  g_ptr_array_add(masks, mask);
  return mask;
}

static bool is_run(guint64 wanted) {
  return wanted == FIELD_ANY_RUN || wanted == FIELD_BUILD_TEXT;
}

static bool run_takes(guint64 run, const Field *field, const GArray *words) {
  return run == FIELD_ANY_RUN || !words || sorted_has(words, field->hash);
}

/* For each field, the mask's entry that takes it; or NULL. Null `words` allow any build text. */
static guint64 *match(const Mask *mask, const GArray *fields, const GArray *words) {
  size_t length = mask->fields->len;
  size_t width = fields->len + 1;
  if ((length + 1) * width > MAX_MATCHING_STEPS)
    return NULL;
  const guint64 *wanted = (const guint64 *)mask->fields->data;
  const Field *given = (const Field *)fields->data;
  /* Whether the mask from entry m on fits the fields from f on. */
  g_autofree bool *fits = g_new0(bool, (length + 1) * width);
  fits[length * width + fields->len] = true;
  for (size_t m = length; m-- > 0;) {
    bool *row = fits + m * width;
    for (size_t f = width; f-- > 0;)
      row[f] = is_run(wanted[m])
                   ? row[width + f] ||
                         (f < fields->len && row[f + 1] && run_takes(wanted[m], &given[f], words))
                   : f < fields->len && row[width + f + 1] && field_fits(wanted[m], &given[f]);
  }
  guint64 *takers = fits[0] ? g_new0(guint64, width) : NULL;
  for (size_t m = 0, f = 0; takers && m < length && f < fields->len;) {
    bool run_ends = is_run(wanted[m]) && fits[(m + 1) * width + f];
    if (!run_ends)
      takers[f++] = wanted[m];
    m += run_ends || !is_run(wanted[m]);
  }
  return takers;
}

static size_t count_hidden(const guint64 *takers, size_t count) {
  size_t hidden = 0;
  for (size_t i = 0; i < count; i++)
    hidden += is_run(takers[i]);
  return hidden;
}

static char *without_hidden(Span line, const GArray *fields, const guint64 *takers) {
  GString *rest = g_string_new(NULL);
  const char *copied = line.data;
  for (guint i = 0; i < fields->len; i++) {
    Span text = g_array_index(fields, Field, i).text;
    if (!is_run(takers[i])) {
      /* What stood apart must not join. */
      if (i && is_run(takers[i - 1]) && copied == text.data && rest->len)
        g_string_append_c(rest, ' ');
      g_string_append_len(rest, copied, text.data - copied);
      g_string_append_len(rest, takers[i] == FIELD_ANY ? "_" : text.data,
                          takers[i] == FIELD_ANY ? 1 : (gssize)text.size);
    }
    copied = span_end(text);
  }
  return g_string_free(rest, FALSE);
}

char *text_masks_apply(const TextMasks *text, Span line, size_t number) {
  g_autoptr(GArray) fields = NULL;
  g_autofree guint64 *best = NULL;
  for (guint i = 0; i < text->masks->len; i++) {
    const Mask *mask = text->masks->pdata[i];
    if (number && mask->lines->len && !sorted_has(mask->lines, number))
      continue;
    fields = fields ? fields : fields_of_line(line);
    g_autofree guint64 *takers = match(mask, fields, text->build_words);
    if (takers && (!best || count_hidden(takers, fields->len) < count_hidden(best, fields->len))) {
      g_free(best);
      best = g_steal_pointer(&takers);
    }
  }
  return best ? without_hidden(line, fields, best) : NULL;
}

void text_masks_learn_words(TextMasks *text, const Mask *mask, Span line) {
  g_autoptr(GArray) fields = fields_of_line(line);
  g_autofree guint64 *takers = match(mask, fields, NULL);
  for (guint i = 0; takers && i < fields->len; i++)
    if (takers[i] == FIELD_BUILD_TEXT)
      sorted_add(text->build_words, g_array_index(fields, Field, i).hash);
}
