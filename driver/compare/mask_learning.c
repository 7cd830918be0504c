#include "compare/mask_learning.h"

#include "compare/file_pairs.h"
#include "compare/text_scan.h"

/* Further lines that vary are set aside whole. A mask that holds for more lines holds for all. */
enum { MAX_MASKS = 256, MAX_LINES = 4096 };

json_t *set_aside_entry(const char *id, const char *reason, const char *first, const char *second) {
  return json_pack("{so ss? so so si}", "id", json_text(id), "reason", reason, "first",
                   json_text(first), "second", json_text(second), "count", 1);
}

json_t *set_aside_change(const Change *change, const Alignment *runs, const char *reason) {
  g_autofree char *id = change_id(change);
  g_autofree char *first = change_text(change, runs, 0);
  g_autofree char *second = change_text(change, runs, 1);
  return set_aside_entry(id, reason, first, second);
}

static guint64 field_hash(const GArray *fields, guint index) {
  return g_array_index(fields, Field, index).hash;
}

/* Names a field by its text, its place, and the punctuation of its path. */
static guint64 field_in_path(const GArray *fields, guint index, int side) {
  guint64 hash = hash_number(hash_number(field_hash(fields, index), index), (guint64)side);
  for (guint i = 0; i < fields->len; i++) {
    Span text = g_array_index(fields, Field, i).text;
    hash = hash_number(hash, g_ascii_ispunct(*text.data) ? (guchar)*text.data : 0);
  }
  return hash;
}

/* A word varies if no lone file of the other run has it there. If none has even the punctuation,
 * the file comes and goes, and only numbers are taken to vary. */
static Mask *mask_of_path(const GArray *fields, int side, GHashTable *known) {
  Mask *mask = mask_new();
  bool has_like = false;
  for (guint i = 0; i < fields->len; i++)
    has_like |= g_hash_table_contains(known, &(guint64){field_in_path(fields, i, !side)});
  for (guint i = 0; i < fields->len; i++) {
    bool varies = has_like
                      ? !g_hash_table_contains(known, &(guint64){field_in_path(fields, i, !side)})
                      : g_ascii_isdigit(span_end(g_array_index(fields, Field, i).text)[-1]);
    g_array_append_vals(mask->fields, &(guint64){varies ? FIELD_ANY : field_hash(fields, i)}, 1);
  }
  return mask;
}

static void count_files(Mask *mask, GPtrArray *const lone[2]) {
  for (int side = 0; side < 2; side++) {
    size_t count = 0;
    for (guint i = 0; i < lone[side]->len; i++) {
      g_autoptr(GArray) fields = fields_of_path(lone[side]->pdata[i]);
      count += mask_fits(mask, fields);
    }
    mask->files = MAX(mask->files, count);
  }
}

static const char *first_that_fits(const Mask *mask, const GPtrArray *paths) {
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(GArray) fields = fields_of_path(paths->pdata[i]);
    if (mask_fits(mask, fields))
      return file_name(paths->pdata[i]);
  }
  return NULL;
}

static void learn_name(const Repeat *repeat, GPtrArray *const lone[2], Mask *mask,
                       GHashTable *counted) {
  GPtrArray *masks = repeat->comparator->variation.names;
  guint known = masks->len;
  if (known == MAX_MASKS) {
    mask_free(mask);
    return;
  }
  mask = masks_add(masks, mask);
  if (g_hash_table_add(counted, mask))
    count_files(mask, lone);
  const char *names[] = {first_that_fits(mask, lone[0]), first_that_fits(mask, lone[1])};
  if (masks->len > known && names[0] && names[1]) {
    g_autofree char *id = g_strconcat("the name of ", names[0], NULL);
    json_array_append_new(repeat->list, set_aside_entry(id, repeat->reason, names[0], names[1]));
  }
}

void learn_varying_names(const Repeat *repeat) {
  g_autoptr(GPtrArray) no_masks = g_ptr_array_new();
  g_autoptr(GArray) pairs = pair_files(repeat->runs->base, repeat->runs->other, no_masks, NULL);
  g_autoptr(GPtrArray) in_base = g_ptr_array_new();
  g_autoptr(GPtrArray) in_other = g_ptr_array_new();
  GPtrArray *const lone[] = {in_base, in_other};
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  for (guint p = 0; p < pairs->len; p++) {
    const char *const *paths = g_array_index(pairs, PathPair, p).paths;
    int side = !paths[0];
    if (paths[!side])
      continue;
    g_ptr_array_add(lone[side], (gpointer)paths[side]);
    g_autoptr(GArray) fields = fields_of_path(paths[side]);
    for (guint i = 0; i < fields->len; i++)
      g_hash_table_add(known,
                       g_memdup2(&(guint64){field_in_path(fields, i, side)}, sizeof(guint64)));
  }
  g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
  for (int side = 0; side < 2; side++) {
    for (guint p = 0; p < lone[side]->len; p++) {
      g_autoptr(GArray) fields = fields_of_path(lone[side]->pdata[p]);
      learn_name(repeat, lone, mask_of_path(fields, side, known), counted);
    }
  }
}

/* Maps the hash of each line to its number, or to 0 if it recurs. */
static GHashTable *number_lines(Span text) {
  GHashTable *numbers = g_hash_table_new(NULL, NULL);
  size_t number = 0;
  for (Span line; span_take_line(&text, &line);) {
    gpointer key = GSIZE_TO_POINTER(hash_span(HASH_START, line));
    number++;
    g_hash_table_insert(numbers, key,
                        GSIZE_TO_POINTER(g_hash_table_contains(numbers, key) ? 0 : number));
  }
  return numbers;
}

/* Whether two lines that each text has once stand in the other order. */
static bool has_swapped_lines(const FilePair *pair) {
  g_autoptr(GHashTable) in_base = number_lines(span_of(pair->contents[0]));
  g_autoptr(GHashTable) in_other = number_lines(span_of(pair->contents[1]));
  size_t last = 0;
  for (Span text = span_of(pair->contents[1]), line; span_take_line(&text, &line);) {
    gpointer key = GSIZE_TO_POINTER(hash_span(HASH_START, line));
    size_t number = g_hash_table_lookup(in_other, key)
                        ? GPOINTER_TO_SIZE(g_hash_table_lookup(in_base, key))
                        : 0;
    if (number && number < last)
      return true;
    last = MAX(last, number);
  }
  return false;
}

typedef struct {
  const Repeat *repeat;
  guint64 examined; /* the last file */
  GHashTable *spared;
  GArray *found; /* of Found */
} TextLearning;

static bool learn_order(const Change *change, void *context) {
  TextLearning *learning = context;
  const Repeat *repeat = learning->repeat;
  if (!change->text || change->files->unordered)
    return true;
  guint64 name = hash_number(change->files->key, SPOT_ORDER);
  bool is_first = learning->examined != name;
  learning->examined = name;
  if (variation_spot(&repeat->comparator->variation, name) ||
      !(change->text->kind == TEXT_ORDER ||
        (is_first && repeat->runs->base->concurrent && has_swapped_lines(change->files))))
    return true;
  variation_add_spot(&repeat->comparator->variation, name);
  json_t *entry = set_aside_change(change, repeat->runs, repeat->reason);
  json_object_set_new(entry, "id", json_sprintf("the order of %s", change->name));
  json_array_append_new(repeat->list, entry);
  return true;
}

void learn_varying_order(const Repeat *repeat) {
  walk_files(&(Walk){repeat->comparator, repeat->runs, .visit = learn_order,
                     .context = &(TextLearning){.repeat = repeat}, .allows_nothing = true});
}

/* NULL unless the two lines are likely to be one line of the program. */
static Mask *mask_of_lines(const TextLine lines[2], bool unordered) {
  g_autoptr(GArray) a = fields_of_line(lines[0].text);
  g_autoptr(GArray) b = fields_of_line(lines[1].text);
  g_autoptr(Mask) mask = mask_new();
  guint equal = 0;
  for (guint i = 0; a->len == b->len && i < a->len; i++) {
    bool same = field_hash(a, i) == field_hash(b, i);
    equal += same;
    g_array_append_vals(mask->fields, &(guint64){same ? field_hash(a, i) : FIELD_ANY}, 1);
  }
  if (!mask_fits(mask, a) || !mask_fits(mask, b)) {
    guint shorter = MIN(a->len, b->len);
    g_array_set_size(mask->fields, 0);
    for (equal = 0; equal < shorter && field_hash(a, equal) == field_hash(b, equal); equal++)
      g_array_append_val(mask->fields, g_array_index(a, Field, equal).hash);
    guint suffix = 0;
    while (equal + suffix < shorter &&
           field_hash(a, a->len - 1 - suffix) == field_hash(b, b->len - 1 - suffix))
      suffix++;
    g_array_append_vals(mask->fields, &(guint64){FIELD_ANY_RUN}, 1);
    for (equal += suffix; suffix; suffix--)
      g_array_append_val(mask->fields, g_array_index(a, Field, a->len - suffix).hash);
  }
  bool in_place = !unordered && lines[0].number == lines[1].number;
  return in_place || 2 * equal >= MAX(a->len, b->len) ? g_steal_pointer(&mask) : NULL;
}

/* A mask is added only after the walk, which reads the others. */
typedef struct {
  guint64 file;
  Mask *mask;
  size_t lines[2];
  json_t *entry;
} Found;

static bool find_words(const Change *change, void *context) {
  const TextLearning *learning = context;
  const TextChange *text = change->text;
  if (!text || text->kind != TEXT_WORDING || change->difference.mismatch ||
      (learning->spared &&
       g_hash_table_contains(learning->spared, GSIZE_TO_POINTER(change->files->key))))
    return true;
  Found found = {change->files->key,
                 mask_of_lines(text->lines, change->files->unordered),
                 {text->lines[0].number, text->lines[1].number},
                 NULL};
  if (found.mask) {
    found.entry = set_aside_change(change, learning->repeat->runs, learning->repeat->reason);
    g_array_append_val(learning->found, found);
  }
  return learning->found->len < MAX_MASKS * MAX_LINES;
}

static void add_found(const Repeat *repeat, const Found *found) {
  GPtrArray *masks = variation_add_text_masks(&repeat->comparator->variation, found->file)->masks;
  guint known = masks->len;
  Mask *mask = masks_add(masks, found->mask);
  if (masks->len > MAX_MASKS) {
    g_ptr_array_set_size(masks, (gint)known);
    return;
  }
  if (masks->len > known)
    json_array_append(repeat->list, found->entry);
  else if (!mask->lines->len)
    return;
  sorted_add(mask->lines, found->lines[0]);
  sorted_add(mask->lines, found->lines[1]);
  if (mask->lines->len > MAX_LINES)
    g_array_set_size(mask->lines, 0);
}

void learn_varying_words(const Repeat *repeat, GHashTable *spared) {
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Found));
  walk_files(&(Walk){repeat->comparator, repeat->runs, .visit = find_words,
                     .context = &(TextLearning){repeat, 0, spared, found}, .allows_nothing = true});
  for (guint i = 0; i < found->len; i++) {
    add_found(repeat, &g_array_index(found, Found, i));
    json_decref(g_array_index(found, Found, i).entry);
  }
}
