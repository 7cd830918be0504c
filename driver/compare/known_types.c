#include "compare/known_types.h"

#include "compare/layout.h"

enum { MAX_RUNS = 1 << 16 };

typedef struct {
  size_t first, stride, count;
  BmoaType type;
} Run;

static void append_run(json_t *runs, Run run) {
  if (run.count)
    json_array_append_new(runs, json_pack("[IIIi]", (json_int_t)run.first, (json_int_t)run.stride,
                                          (json_int_t)run.count, run.type));
}

static json_t *runs_of(LayoutCursor cursor, const Observation *reference) {
  json_t *runs = json_array();
  Run run = {0};
  const BmoaWritten *entry;
  for (size_t position = 0, count = 1;
       json_array_size(runs) < MAX_RUNS && (entry = layout_seek(&cursor, &position));
       position += bmoa_type_size(run.type), count++) {
    if (run.count == 1 && entry->type == run.type)
      run.stride = position - run.first;
    if (entry->type != run.type || position != run.first + run.count * run.stride) {
      append_run(runs, run);
      run = (Run){position, bmoa_type_size(entry->type), 0, entry->type};
    }
    run.count++;
    if (count % RELEASE_INTERVAL == 0)
      observation_release_pages(reference);
  }
  append_run(runs, run);
  return runs;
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
    g_autofree char *key = g_strescape(path, NULL);
    if (cursor.extents)
      json_object_set_new(
          comparator->types, key,
          json_pack("{s:I,s:o}", "size", (json_int_t)size, "runs", runs_of(cursor, reference)));
  }
  observation_release_pages(reference);
  return json_object_size(comparator->types) > 0;
}

const json_t *known_types_of(const Comparator *comparator, const FilePair *pair) {
  g_autofree char *key = g_strescape(pair->path, NULL);
  const json_t *file = json_object_get(comparator->types, key);
  size_t size = (size_t)json_integer_value(json_object_get(file, "size"));
  bool fits = span_of(pair->contents[0]).size == size && span_of(pair->contents[1]).size == size;
  return fits ? json_object_get(file, "runs") : NULL;
}

static size_t field_of(const json_t *runs, size_t run, size_t field) {
  return (size_t)json_integer_value(json_array_get(json_array_get(runs, run), field));
}

BmoaType known_type_at(const json_t *runs, size_t *position) {
  size_t index = 0;
  for (size_t count = json_array_size(runs); count > 1; count -= count / 2)
    index += field_of(runs, index + count / 2, 0) <= *position ? count / 2 : 0;
  Run run = {field_of(runs, index, 0), field_of(runs, index, 1), field_of(runs, index, 2),
             (BmoaType)MIN(field_of(runs, index, 3), BMOA_TYPE_QUAD)};
  if (*position < run.first || !run.stride || (*position - run.first) / run.stride >= run.count ||
      (*position - run.first) % run.stride >= bmoa_type_size(run.type))
    return BMOA_TYPE_NONE;
  *position -= (*position - run.first) % run.stride;
  return run.type;
}

size_t next_untolerated_byte(const Walk *walk, const FilePair *pair, size_t offset) {
  const json_t *runs = known_types_of(walk->comparator, pair);
  const json_t *unstable = json_object_get(walk->comparator->unstable, pair->key);
  Span a = span_of(pair->contents[0]);
  Span b = span_of(pair->contents[1]);
  for (size_t count = 1; runs && offset != NO_CHANGED_BYTE; count++) {
    size_t start = offset;
    BmoaType type = known_type_at(runs, &start);
    if (!type || start + bmoa_type_size(type) > a.size)
      break;
    Difference difference = difference_between(value_from_bytes(type, a.data + start),
                                               value_from_bytes(type, b.data + start));
    if (!is_tolerated(&difference, walk->tolerance))
      break;
    offset = next_changed_byte(pair, unstable, start + bmoa_type_size(type));
    if (count % RELEASE_INTERVAL == 0) {
      release_pages(pair->contents[0]);
      release_pages(pair->contents[1]);
    }
  }
  return offset;
}
