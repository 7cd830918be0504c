/* Reads the text of a marked build (see learning.h): what it has marked is the build's own. */
#include "compare/file_pairs.h"
#include "compare/learning.h"
#include "compare/mask_learning.h"
#include "compare/samples.h"
#include "compare/text_scan.h"

#include <math.h>

/* Versions are also printed as 10000 * major + 100 * minor + patch. */
bool differs_by_mark(long double plain, long double marked) {
  long double times = (marked - plain) / BUILD_MARK_NUMBER;
  if (!(times >= 1 && times < G_MAXUINT32 && times == truncl(times)))
    return false;
  for (guint32 digits = (guint32)times; digits; digits /= 10)
    if (digits % 10 > 1)
      return false;
  return true;
}

/* Takes each run of digits alone, as the points of a version are not decimal. */
static bool next_integer(Span *rest, long double *integer) {
  while (rest->size && !g_ascii_isdigit(*rest->data))
    *rest = (Span){rest->data + 1, rest->size - 1};
  bool found = rest->size > 0;
  for (*integer = 0; rest->size && g_ascii_isdigit(*rest->data); rest->size--)
    *integer = *integer * 10 + (*rest->data++ - '0');
  return found;
}

static bool is_marked_number(Span field, Span plain) {
  enum { EXAMINED = 64 };
  long double marked;
  long double own;
  if (!next_integer(&field, &marked) || marked < BUILD_MARK_NUMBER)
    return false;
  for (int i = 0; i < EXAMINED && next_integer(&plain, &own); i++)
    if (differs_by_mark(own, marked))
      return true;
  return false;
}

static void add_run(Mask *mask, guint64 run) {
  if (!mask->fields->len || g_array_index(mask->fields, guint64, mask->fields->len - 1) != run)
    g_array_append_val(mask->fields, run);
}

/* The tag at the start of a marked piece, or TAG_COUNT. */
static unsigned tag_of(Span piece) {
  gunichar code = piece.size < TAG_SIZE ? 0 : g_utf8_get_char_validated(piece.data, TAG_SIZE);
  return MIN(code - FIRST_TAG_CODE, (unsigned)TAG_COUNT);
}

GArray *marks_put_out(const Observation *marked) {
  GArray *tags = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (guint i = 0; i < marked->files->len; i++) {
    g_autoptr(GBytes) content = observation_file(marked, marked->files->pdata[i]);
    Span rest = span_of(content);
    if (is_binary(rest))
      continue;
    for (const char *mark; rest.size && (mark = memchr(rest.data, *BUILD_MARK, rest.size));) {
      rest = span_between(mark + 1, span_end(rest));
      guint16 tag = (guint16)tag_of(rest);
      if (tag < TAG_COUNT)
        g_array_append_val(tags, tag);
    }
  }
  return tags;
}

static bool note_marked_integer(const Change *change, void *ids) {
  bool is_in_text = change->text && change->text->kind == TEXT_NUMBER;
  Value values[2];
  for (int side = 0; side < 2; side++)
    values[side] = is_in_text ? value_of_text(change->text->numbers[side]) : change->values[side];
  if (values[0].type && values[1].type &&
      differs_by_mark(value_approximate(values[0]), value_approximate(values[1])))
    g_hash_table_add(ids, change_id(change));
  return true;
}

static bool is_not_among(const Change *change, void *ids) {
  g_autofree char *id = change_id(change);
  return !g_hash_table_contains(ids, id);
}

bool marked_integers_agree(const Observation *plain, const Observation *marked,
                           const Observation *twin) {
  g_autoptr(Comparator) comparator = comparator_new((Tolerance){0}, NULL, NULL);
  g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(Alignment) marking = alignment_new(plain, marked);
  g_autoptr(Alignment) twins = alignment_new(marked, twin);
  walk_changes(&(Walk){comparator, marking, .visit = note_marked_integer, .context = ids});
  return !g_hash_table_size(ids) ||
         walk_changes(&(Walk){comparator, twins, .visit = is_not_among, .context = ids});
}

/* Fills `unmarked`. Returns, for each of its bytes, the run that hides it, or 0. */
static GByteArray *take_marks(Span line, GString *unmarked) {
  GByteArray *runs = g_byte_array_new();
  for (bool inside = false; line.size; inside = !inside) {
    const char *mark = memchr(line.data, *BUILD_MARK, line.size);
    Span piece = span_between(line.data, mark ? mark : span_end(line));
    line = span_between(span_end(piece) + (mark != NULL), span_end(line));
    bool is_any = piece.size == 1 && *piece.data == BUILD_MARK_ANY[1];
    if (inside && tag_of(piece) < TAG_COUNT)
      piece = span_between(piece.data + TAG_SIZE, span_end(piece));
    g_string_append_len(unmarked, piece.data, (gssize)piece.size);
    guint8 run = !inside ? 0 : is_any ? FIELD_ANY_RUN : FIELD_BUILD_TEXT;
    for (size_t i = 0; i < piece.size; i++)
      g_byte_array_append(runs, &run, 1);
  }
  return runs;
}

/* The run that hides a field, or 0. Digits that are joined to a marked word may be a result. */
static guint64 run_of(Span field, const guint8 *runs, Span plain) {
  guint8 run = 0;
  for (size_t i = 0; i < field.size; i++) {
    if (!runs[i] && g_ascii_isdigit(field.data[i]))
      return is_marked_number(span_between(field.data + i, span_end(field)), plain)
                 ? FIELD_BUILD_TEXT
                 : 0;
    run = MAX(run, runs[i]);
  }
  return run;
}

/* NULL if nothing is marked. `plain` may be empty. */
static Mask *mask_of_marks(Span line, Span plain, GString *unmarked) {
  g_autoptr(Mask) mask = mask_new();
  g_autoptr(GByteArray) runs = take_marks(line, unmarked);
  g_autoptr(GArray) fields = fields_of_line((Span){unmarked->str, unmarked->len});
  bool has_mark = false;
  for (guint i = 0; i < fields->len; i++) {
    const Field *field = &g_array_index(fields, Field, i);
    guint64 run = run_of(field->text, runs->data + (field->text.data - unmarked->str), plain);
    has_mark |= run != 0;
    if (run)
      add_run(mask, run);
    else
      g_array_append_val(mask->fields, field->hash);
  }
  return has_mark ? g_steal_pointer(&mask) : NULL;
}

static void learn_file(const Repeat *repeat, int side, const PathPair *pair, Span plain,
                       Span marked) {
  bool in_step = count_newlines(plain) == count_newlines(marked);
  Span line;
  for (size_t number = 1; span_take_line(&marked, &line); number++) {
    Span own = {"", 0};
    if (in_step && span_take_line(&plain, &own) && span_compare(own, line) == 0)
      continue;
    g_autoptr(GString) unmarked = g_string_new(NULL);
    Mask *mask = mask_of_marks(line, own, unmarked);
    if (!mask)
      continue;
    TextMasks *text = variation_add_text_masks(&repeat->comparator->variation, pair->key);
    guint known = text->masks->len;
    mask = masks_add(text->masks, mask);
    sorted_add(mask->lines, number);
    text_masks_learn_words(text, mask, own);
    text_masks_learn_words(text, mask, (Span){unmarked->str, unmarked->len});
    if (text->masks->len == known && mask->lines->len > 1)
      continue;
    g_autofree char *id = g_strdup_printf("%s:%zu", file_name(pair->paths[0]), number);
    g_autofree char *shown = in_step ? g_strndup(own.data, own.size) : g_strdup(unmarked->str);
    json_array_append_new(repeat->list, set_aside_entry(id, repeat->reason, side ? NULL : shown,
                                                        side ? shown : NULL));
  }
}

void learn_marked_text(const Repeat *repeat, int side) {
  const Alignment *runs = repeat->runs;
  g_autoptr(GArray) pairs =
      pair_files(runs->base, runs->other, repeat->comparator->variation.names, NULL);
  for (guint i = 0; i < pairs->len; i++) {
    const PathPair *pair = &g_array_index(pairs, PathPair, i);
    if (!pair->paths[0] || !pair->paths[1])
      continue;
    g_autoptr(GBytes) plain = observation_file(runs->base, pair->paths[0]);
    g_autoptr(GBytes) marked = observation_file(runs->other, pair->paths[1]);
    Span own = span_of(plain);
    if (!is_binary(own) && !(own.size && memchr(own.data, *BUILD_MARK, own.size)))
      learn_file(repeat, side, pair, own, span_of(marked));
  }
}
