#include "compare/known_types.h"

#include "compare/layout.h"

enum { MAX_STRETCHES = 1 << 16 };

/* Values of one type at equal distances. */
typedef struct {
  size_t first, stride, count;
  BmoaType type;
} Stretch;

struct FileTypes {
  size_t size;
  GArray *stretches; /* sorted by position */
};

static void file_types_free(gpointer file) {
  g_array_unref(((FileTypes *)file)->stretches);
  g_free(file);
}

GHashTable *known_types_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_types_free);
}

/* Takes `key`. */
static GArray *add_file(GHashTable *types, char *key, size_t size) {
  FileTypes file = {size, g_array_new(FALSE, FALSE, sizeof(Stretch))};
  g_hash_table_insert(types, key, g_memdup2(&file, sizeof file));
  return file.stretches;
}

static void write_file(gpointer key, gpointer data, gpointer json) {
  const FileTypes *file = data;
  json_t *stretches = json_array();
  for (guint i = 0; i < file->stretches->len; i++) {
    Stretch own = g_array_index(file->stretches, Stretch, i);
    json_array_append_new(stretches,
                          json_pack("[IIIi]", (json_int_t)own.first, (json_int_t)own.stride,
                                    (json_int_t)own.count, own.type));
  }
  json_object_set_new(json, key,
                      json_pack("{s:I,s:o}", "size", (json_int_t)file->size, "runs", stretches));
}

json_t *known_types_to_json(GHashTable *types) {
  json_t *json = json_object();
  g_hash_table_foreach(types, write_file, json);
  return json;
}

static size_t number_at(const json_t *array, size_t index) {
  return (size_t)json_integer_value(json_array_get(array, index));
}

void known_types_from_json(GHashTable *types, const json_t *json) {
  const char *key;
  const json_t *file;
  json_object_foreach ((json_t *)json, key, file) {
    GArray *stretches =
        add_file(types, g_strdup(key), (size_t)json_integer_value(json_object_get(file, "size")));
    size_t i;
    const json_t *own;
    json_array_foreach (json_object_get(file, "runs"), i, own) {
      Stretch stretch = {number_at(own, 0), number_at(own, 1), number_at(own, 2),
                         (BmoaType)MIN(number_at(own, 3), BMOA_TYPE_QUAD)};
      g_array_append_val(stretches, stretch);
    }
  }
}

static void append_stretch(GArray *stretches, Stretch stretch) {
  if (stretch.count)
    g_array_append_val(stretches, stretch);
}

static void add_stretches(GArray *stretches, LayoutCursor cursor, const Observation *reference) {
  Stretch stretch = {0};
  const BmoaWritten *entry;
  for (size_t position = 0, count = 1;
       stretches->len < MAX_STRETCHES && (entry = layout_seek(&cursor, &position));
       position += bmoa_type_size(stretch.type), count++) {
    if (stretch.count == 1 && entry->type == stretch.type)
      stretch.stride = position - stretch.first;
    if (entry->type != stretch.type || position != stretch.first + stretch.count * stretch.stride) {
      append_stretch(stretches, stretch);
      stretch = (Stretch){position, bmoa_type_size(entry->type), 0, entry->type};
    }
    stretch.count++;
    if (count % RELEASE_INTERVAL == 0)
      observation_release_pages(reference);
  }
  append_stretch(stretches, stretch);
}

bool comparator_learn_types(Comparator *comparator, const Observation *reference) {
  Tolerance tolerance = comparator->tolerance;
  if (!(tolerance.absolute > 0 || tolerance.relative > 0 || tolerance.ulps > 0))
    return false;
  g_autoptr(Layout) layout = layout_new(reference);
  for (guint i = 0; i < reference->files->len; i++) {
    const char *path = reference->files->pdata[i];
    g_autoptr(GBytes) content = observation_file(reference, path);
    size_t size = span_of(content).size;
    LayoutCursor cursor = layout_of_file(layout, path, size);
    if (cursor.extents)
      add_stretches(add_file(comparator->types, g_strescape(path, NULL), size), cursor, reference);
  }
  observation_release_pages(reference);
  return g_hash_table_size(comparator->types) > 0;
}

const FileTypes *known_types_of(const Comparator *comparator, const FilePair *pair) {
  g_autofree char *key = g_strescape(pair->path, NULL);
  const FileTypes *file = g_hash_table_lookup(comparator->types, key);
  bool fits = file && span_of(pair->contents[0]).size == file->size &&
              span_of(pair->contents[1]).size == file->size;
  return fits ? file : NULL;
}

BmoaType known_type_at(const FileTypes *types, size_t *position) {
  if (!types || !types->stretches->len)
    return BMOA_TYPE_NONE;
  const Stretch *found = (const Stretch *)types->stretches->data;
  for (size_t count = types->stretches->len; count > 1; count -= count / 2)
    found += found[count / 2].first <= *position ? count / 2 : 0;
  Stretch stretch = *found;
  if (*position < stretch.first || !stretch.stride ||
      (*position - stretch.first) / stretch.stride >= stretch.count ||
      (*position - stretch.first) % stretch.stride >= bmoa_type_size(stretch.type))
    return BMOA_TYPE_NONE;
  *position -= (*position - stretch.first) % stretch.stride;
  return stretch.type;
}

size_t next_untolerated_byte(const Walk *walk, const FilePair *pair, size_t offset) {
  const FileTypes *types = known_types_of(walk->comparator, pair);
  Span a = span_of(pair->contents[0]);
  Span b = span_of(pair->contents[1]);
  for (size_t count = 1; types && offset != NO_CHANGED_BYTE; count++) {
    size_t start = offset;
    BmoaType type = known_type_at(types, &start);
    if (!type || start + bmoa_type_size(type) > a.size)
      break;
    Difference difference = difference_between(value_from_bytes(type, a.data + start),
                                               value_from_bytes(type, b.data + start));
    if (!is_tolerated(&difference, walk->tolerance))
      break;
    offset = next_changed_byte(walk, pair, start + bmoa_type_size(type));
    if (count % RELEASE_INTERVAL == 0) {
      release_pages(pair->contents[0]);
      release_pages(pair->contents[1]);
    }
  }
  return offset;
}
