/* The part of the walk that compares stdout, stderr and the files that the runs wrote. */
#include "compare/changes.h"
#include "compare/known_types.h"
#include "compare/text_scan.h"
#include "compare/unstable.h"

enum { RELEASED_BYTES = 16 << 20 };

typedef struct {
  const Walk *walk;
  const FilePair *pair;
  const json_t *unstable;
} TextWalk;

static bool is_unstable_line(Span line, void *context) {
  return is_unstable_wording(((TextWalk *)context)->unstable, line);
}

static Value printed_value(Span number) {
  double value = read_number(number).value;
  return value_from_bytes(BMOA_TYPE_DOUBLE, &value);
}

static bool visit_text(const TextChange *text, void *context) {
  const TextWalk *state = context;
  const Walk *walk = state->walk;
  if (is_unstable_text(state->unstable, text))
    return true;
  Change change = {.kind = CHANGE_TEXT,
                   .name = state->pair->name,
                   .index = (gint64)text->line_number,
                   .text = text,
                   .files = state->pair};
  if (text->kind == TEXT_NUMBER) {
    Difference difference =
        difference_between(printed_value(text->numbers[0]), printed_value(text->numbers[1]));
    difference.ulps = -1;
    change.tolerated = difference.absolute > 0 && is_tolerated(&difference, walk->tolerance);
  } else if (!text->lines[0].data || !text->lines[1].data) {
    change.difference.mismatch = MISMATCH_MISSING;
  }
  return walk_visit(walk, &change);
}

size_t next_changed_byte(const FilePair *pair, const json_t *unstable, size_t offset) {
  Span a = span_of(pair->contents[0]);
  Span b = span_of(pair->contents[1]);
  size_t common = MIN(a.size, b.size);
  while (offset < common) {
    size_t size = MIN(common - offset, RELEASED_BYTES);
    size_t equal = common_prefix(a.data + offset, b.data + offset, size);
    offset += equal;
    if (equal == size) {
      release_pages(pair->contents[0]);
      release_pages(pair->contents[1]);
    } else if (is_unstable_byte(unstable, offset)) {
      offset++;
    } else {
      return offset;
    }
  }
  return offset == common && a.size != b.size ? common : NO_CHANGED_BYTE;
}

static bool walk_pair(Walk *walk, const FilePair *pair, Echoes *echoes) {
  const json_t *unstable = json_object_get(walk->comparator->unstable, pair->key);
  if (json_is_true(unstable) || (!comparator_selects(walk->comparator, pair->name, pair->name) &&
                                 !comparator_selects_parts(walk->comparator)))
    return true;
  walk->compared++;
  bool binary = is_binary(span_of(pair->contents[0])) || is_binary(span_of(pair->contents[1]));
  Change change = {
      .kind = binary ? CHANGE_BYTES : CHANGE_TEXT, .name = pair->name, .index = -1, .files = pair};
  if (!pair->contents[0] || !pair->contents[1]) {
    change.difference.mismatch = MISMATCH_MISSING;
    return is_unstable_folder(walk->comparator, pair) || walk_visit(walk, &change);
  }
  size_t first = next_changed_byte(pair, binary ? unstable : NULL, 0);
  if (first == NO_CHANGED_BYTE)
    return true;
  change.index = (gint64)first;
  if (binary) {
    change.tolerated = next_untolerated_byte(walk, pair, first) == NO_CHANGED_BYTE;
    return walk_visit(walk, &change);
  }
  const Alignment *runs = walk->alignment;
  return text_diff(
      &(TextDiff){{pair->contents[0], pair->contents[1]},
                  {observation_was_stopped(runs->base), observation_was_stopped(runs->other)},
                  alignment_is_unordered(runs),
                  echoes,
                  is_unstable_line,
                  visit_text,
                  &(TextWalk){walk, pair, unstable}});
}

/* A path in which each run of digits is one #, to find a file that is named after the time. */
static char *without_digits(const char *path) {
  GString *shape = g_string_new(NULL);
  for (const char *p = path; *p; p++)
    if (!g_ascii_isdigit(*p) || !g_ascii_isdigit(p[1]))
      g_string_append_c(shape, g_ascii_isdigit(*p) ? '#' : *p);
  return g_string_free(shape, FALSE);
}

const char *file_name(const char *path) {
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a list of files holds no NULL
  const char *below = strchr(path, '/');
  /* A written file that is called stdout keeps its folder. */
  return below && !g_str_equal(below, "/stdout") && !g_str_equal(below, "/stderr") ? below + 1
                                                                                   : path;
}

/* `path` is the base run's if `in_base`, and otherwise `other_path`. */
static bool walk_paths(Walk *walk, const char *path, bool in_base, const char *other_path,
                       Echoes *echoes) {
  g_autofree char *shape = without_digits(path);
  g_autofree char *shape_key = g_strescape(shape, NULL);
  g_autofree char *key = g_strescape(path, NULL);
  bool renamed = (other_path && !g_str_equal(path, other_path)) ||
                 json_object_get(walk->comparator->unstable, shape_key);
  g_autofree char *name = g_utf8_make_valid(file_name(path), -1);
  g_autoptr(GBytes) a = in_base ? observation_file(walk->alignment->base, path) : NULL;
  g_autoptr(GBytes) b = other_path ? observation_file(walk->alignment->other, other_path) : NULL;
  return walk_pair(walk, &(FilePair){name, path, renamed ? shape_key : key, {a, b}}, echoes);
}

static GHashTable *set_of(const GPtrArray *paths) {
  GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < paths->len; i++)
    g_hash_table_add(set, paths->pdata[i]);
  return set;
}

/* Queues the paths that are not in `taken` by their shapes. */
static GHashTable *queue_by_shape(const GPtrArray *paths, GHashTable *taken) {
  GHashTable *queues =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
  for (guint i = 0; i < paths->len; i++) {
    if (g_hash_table_contains(taken, paths->pdata[i]))
      continue;
    g_autofree char *shape = without_digits(paths->pdata[i]);
    if (!g_hash_table_contains(queues, shape))
      g_hash_table_insert(queues, g_strdup(shape), g_queue_new());
    g_queue_push_tail(g_hash_table_lookup(queues, shape), paths->pdata[i]);
  }
  return queues;
}

bool walk_files(Walk *walk) {
  const GPtrArray *base = walk->alignment->base->files;
  const GPtrArray *other = walk->alignment->other->files;
  g_autoptr(Echoes) echoes = echoes_new(walk->alignment);
  g_autoptr(GHashTable) in_base = set_of(base);
  g_autoptr(GHashTable) unpaired = set_of(other);
  g_autoptr(GHashTable) renamed = queue_by_shape(other, in_base);
  for (guint i = 0; i < base->len; i++) {
    const char *partner = g_hash_table_lookup(unpaired, base->pdata[i]);
    g_autofree char *shape = without_digits(base->pdata[i]);
    GQueue *alike = g_hash_table_lookup(renamed, shape);
    if (!partner && alike)
      partner = g_queue_pop_head(alike);
    if (partner)
      g_hash_table_remove(unpaired, partner);
    if (!walk_paths(walk, base->pdata[i], true, partner, echoes))
      return false;
  }
  for (guint i = 0; i < other->len; i++)
    if (g_hash_table_contains(unpaired, other->pdata[i]) &&
        !walk_paths(walk, other->pdata[i], false, other->pdata[i], echoes))
      return false;
  return true;
}
