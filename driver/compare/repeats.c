/* Learns from two runs of one program what varies (see unstable.h).
 *
 * It excludes as little as it safely can. A timing differs in every repeat, so the elements that
 * differ are the timings, and results printed by the same call still count. A race makes other
 * elements differ each time, and then equal ones are equal by luck: the whole column goes. */
#include "compare/text_scan.h"
#include "compare/unstable.h"

enum {
  COLUMNS = BMOA_MAX_COLUMN + 1,
  MAX_ELEMENTS = 4096,
  MAX_GLOBS = 64,
  /* More new words than this in a later repeat are no timestamps. */
  MAX_NEW_WORDS = 16,
  MAX_LISTED = 100,
  /* Variation must stay well within the tolerance not to cross it in a later run. */
  TOLERANCE_MARGIN = 4
};

typedef struct {
  json_t *unstable;
  const Alignment *alignment;
  json_t *listed;
  char *last_listed;
  const Match *match;
  json_t *elements[COLUMNS]; /* of `match` that differ: arrays, or true for too many */
} Learning;

static json_t *member(json_t *object, const char *key, json_t *(*create)(void)) {
  if (!json_object_get(object, key))
    json_object_set_new(object, key, create());
  return json_object_get(object, key);
}

static int by_number(const void *a, const void *b) {
  json_int_t x = *(const json_int_t *)a;
  json_int_t y = *(const json_int_t *)b;
  return (x > y) - (x < y);
}

static json_t *sorted_union(const json_t *a, const json_t *b) {
  size_t count = json_array_size(a) + json_array_size(b);
  g_autofree json_int_t *numbers = g_new(json_int_t, count + 1);
  for (size_t i = 0; i < count; i++)
    numbers[i] = json_integer_value(
        i < json_array_size(a) ? json_array_get(a, i) : json_array_get(b, i - json_array_size(a)));
  qsort(numbers, count, sizeof *numbers, by_number);
  json_t *merged = json_array();
  for (size_t i = 0; i < count; i++)
    if (i == 0 || numbers[i] != numbers[i - 1])
      json_array_append_new(merged, json_integer(numbers[i]));
  return merged;
}

/* Returns whether the whole column is now excluded. */
static bool learn_column(json_t *entry, unsigned column, const json_t *found, size_t size,
                         bool same_shape) {
  char key[16];
  g_snprintf(key, sizeof key, "%u", column);
  const json_t *known = json_object_get(entry, key);
  if (!found)
    return json_is_true(known);
  bool whole = json_is_true(found) || json_is_true(known) || json_array_size(found) == size ||
               (known && same_shape && !json_equal(known, found));
  json_object_set_new(entry, key, whole ? json_true() : sorted_union(known, found));
  return whole;
}

static bool learn_columns(const Learning *learning, json_t *entry) {
  const Series *series = learning->match->base;
  size_t sizes[COLUMNS] = {0};
  for (size_t i = 0; i < series->count; i++)
    sizes[series_element(series, i).place.column]++;
  release_pages(series->process->bytes);
  bool same_shape = (size_t)json_integer_value(json_object_get(entry, "count")) == series->count;
  json_object_set_new(entry, "count", json_integer((json_int_t)series->count));
  bool all = true;
  for (unsigned column = 0; column < COLUMNS; column++)
    if (sizes[column])
      all &= learn_column(entry, column, learning->elements[column], sizes[column], same_shape);
  return all;
}

static void finish_series(Learning *learning) {
  const Match *match = learning->match;
  if (!match)
    return;
  g_autofree char *key = unstable_series_key(match_series(match));
  json_t *entry = member(learning->unstable, key, json_object);
  if (!match->lines_up || match_series(match)->site.shared || !json_is_object(entry) ||
      learn_columns(learning, entry))
    json_object_set_new(learning->unstable, key, json_true());
  for (unsigned column = 0; column < COLUMNS; column++)
    g_clear_pointer(&learning->elements[column], json_decref);
  learning->match = NULL;
}

static void learn_value(Learning *learning, const Change *change) {
  learning->match = change->match;
  json_t **elements = &learning->elements[change->places[0].column];
  if (!*elements)
    *elements = json_array();
  if (json_array_size(*elements) == MAX_ELEMENTS) {
    json_decref(*elements);
    *elements = json_true();
  } else if (json_is_array(*elements)) {
    json_array_append_new(*elements, json_integer(change->index));
  }
}

static bool is_word_character(char c) {
  return !g_ascii_isspace(c);
}

/* What two lines share at both ends, in whole words, around a star. */
static char *common_shape(Span a, Span b) {
  size_t shorter = MIN(a.size, b.size);
  size_t prefix = common_prefix(a.data, b.data, shorter);
  while (prefix && is_word_character(a.data[prefix - 1]))
    prefix--;
  size_t suffix = 0;
  while (suffix < shorter - prefix && a.data[a.size - 1 - suffix] == b.data[b.size - 1 - suffix])
    suffix++;
  while (suffix && is_word_character(a.data[a.size - suffix]))
    suffix--;
  return g_strdup_printf("%.*s*%.*s", (int)prefix, a.data, (int)suffix, a.data + a.size - suffix);
}

/* A glob for lines like `line`, whose numbers may be any. */
static json_t *glob_of(Span line) {
  g_autoptr(GString) glob = g_string_new(NULL);
  const char *words = line.data;
  for (Span number; next_number(&line, &number); words = line.data) {
    g_string_append_len(glob, words, number.data - words);
    while (glob->len && glob->str[glob->len - 1] == ' ')
      g_string_truncate(glob, glob->len - 1);
    g_string_append_c(glob, '*');
  }
  g_string_append_len(glob, line.data, (gssize)line.size);
  return json_text(glob->str);
}

static void learn_wording(json_t *entry, const Span lines[2]) {
  json_t *globs = member(entry, "lines", json_array);
  bool paired = lines[0].data && lines[1].data;
  g_autofree char *shape = paired ? common_shape(lines[0], lines[1]) : NULL;
  if (!is_unstable_wording(entry, lines[0]) && !is_unstable_wording(entry, lines[1]))
    json_array_append_new(globs, glob_of(shape           ? (Span){shape, strlen(shape)}
                                         : lines[0].data ? lines[0]
                                                         : lines[1]));
  else if (shape && !(is_unstable_wording(entry, lines[0]) && is_unstable_wording(entry, lines[1])))
    json_array_append_new(globs, glob_of((Span){shape, strlen(shape)}));
  if (json_array_size(globs) > MAX_GLOBS)
    json_object_set_new(entry, "lines", json_true());
}

static void learn_text(json_t *entry, const TextChange *text) {
  if (text->kind == TEXT_WORDING) {
    learn_wording(entry, text->lines);
    return;
  }
  g_autofree char *key = text->kind == TEXT_ORDER ? g_strdup("order") : unstable_number_key(text);
  json_object_set_new(entry, key, json_true());
}

/* False if the whole file must go. */
static bool learn_bytes(json_t *entry, const FilePair *pair) {
  if (g_bytes_get_size(pair->contents[0]) != g_bytes_get_size(pair->contents[1]))
    return false;
  const json_t *known = json_object_get(entry, "words");
  g_autoptr(json_t) found = json_array();
  for (size_t offset = 0; (offset = next_changed_byte(pair, entry, offset)) != NO_CHANGED_BYTE;) {
    if (json_array_size(found) == (known ? MAX_NEW_WORDS : MAX_ELEMENTS))
      return false;
    size_t word = offset / UNSTABLE_WORD_SIZE;
    json_array_append_new(found, json_integer((json_int_t)word));
    offset = (word + 1) * UNSTABLE_WORD_SIZE;
  }
  return json_object_set_new(entry, "words", sorted_union(known, found)) == 0;
}

static void learn_file(Learning *learning, const Change *change) {
  const FilePair *pair = change->files;
  if (!pair->contents[0] || !pair->contents[1]) {
    g_autofree char *folder = unstable_folder_key(pair);
    json_object_set_new(learning->unstable, folder, json_true());
    return;
  }
  json_t *entry = member(learning->unstable, pair->key, json_object);
  if (json_is_object(entry) && change->text)
    learn_text(entry, change->text);
  if (!json_is_object(entry) || json_object_size(entry) > MAX_ELEMENTS ||
      (!change->text && !learn_bytes(entry, pair)))
    json_object_set_new(learning->unstable, pair->key, json_true());
}

/* Lists the first change of each output. */
static void list_change(Learning *learning, const Change *change) {
  if (json_array_size(learning->listed) == MAX_LISTED ||
      g_strcmp0(learning->last_listed, change->name) == 0)
    return;
  g_free(learning->last_listed);
  learning->last_listed = g_strdup(change->name);
  g_autofree char *id = change_id(change);
  g_autofree char *first = change_text(change, learning->alignment, 0);
  g_autofree char *second = change_text(change, learning->alignment, 1);
  json_array_append_new(learning->listed, json_pack("{s:o,s:o,s:o}", "id", json_text(id), "first",
                                                    json_text(first), "second", json_text(second)));
}

static bool learn(const Change *change, void *context) {
  Learning *learning = context;
  if (change->tolerated)
    return true;
  if (change->match != learning->match)
    finish_series(learning);
  list_change(learning, change);
  if (change->kind == CHANGE_VALUE)
    learn_value(learning, change);
  else if (change->kind == CHANGE_STATUS)
    json_object_set_new(learning->unstable, STATUS_NAME, json_true());
  else
    learn_file(learning, change);
  return true;
}

json_t *comparator_exclude_unstable(Comparator *comparator, const Observation *first,
                                    const Observation *second) {
  g_autoptr(json_t) nothing = json_object();
  Comparator unknowing = *comparator;
  unknowing.unstable = nothing;
  Tolerance tolerance = {comparator->tolerance.absolute / TOLERANCE_MARGIN,
                         comparator->tolerance.relative / TOLERANCE_MARGIN,
                         comparator->tolerance.ulps / TOLERANCE_MARGIN};
  g_autoptr(Alignment) alignment = alignment_new(first, second);
  Learning learning = {.unstable = comparator->unstable, alignment, json_array()};
  walk_changes(&(Walk){&unknowing, alignment, tolerance, learn, .context = &learning});
  finish_series(&learning);
  g_free(learning.last_listed);
  observation_release_pages(first);
  observation_release_pages(second);
  return learning.listed;
}
