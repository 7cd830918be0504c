#include "compare/binary.h"

#include "compare/known_types.h"
#include "compare/reference.h"
#include "compare/samples.h"

typedef struct {
  const Walk *walk;
  const Change *change;
  Summary *summary;
  const FileTypes *known_types;
  LayoutCursor cursors[MAX_REFERENCES];
  GBytes *stable_files[MAX_REFERENCES];
} Typing;

static Value value_at(GBytes *content, BmoaType type, size_t position) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a file that holds a value is not empty
  return value_from_bytes(type, span_of(content).data + position);
}

static Reading read_reference(Typing *typing, size_t which, BmoaType type, size_t position) {
  if (typing->summary->judge->problems[which])
    return (Reading){.problem = typing->summary->judge->problems[which]};
  if (typing->stable_files[which]) {
    BmoaReference own = reference_from_value(value_at(typing->stable_files[which], type, position));
    return reading_of(&own);
  }
  size_t found = position;
  const BmoaWritten *entry = layout_seek(&typing->cursors[which], &found);
  if (!entry || found != position || entry->type != type)
    return (Reading){.problem = REASON_REFERENCE_UNALIGNED};
  Reading reading = reading_of(&entry->reference);
  if (bmoa_type_size(type) <= sizeof entry->bits)
    reading.native = value_from_bytes(type, &entry->bits);
  reading.notes = observation_notes(typing->summary->judge->references[which].run);
  return reading;
}

/* Whether these bytes differ, and by no more than they may. */
static bool is_set_aside(const Typing *typing, size_t position, size_t size) {
  if (!g_hash_table_size(typing->walk->comparator->variation.spots))
    return false;
  const FilePair *pair = typing->change->files;
  const char *a = span_of(pair->contents[0]).data;
  const char *b = span_of(pair->contents[1]).data;
  bool differ = false;
  for (size_t at = position; a && b && at < position + size; at++) {
    if (a[at] != b[at] && !walk_allows(typing->walk, sample_of_word(pair, at)))
      return false;
    differ |= a[at] != b[at];
  }
  return differ;
}

static void add_value(Typing *typing, BmoaType type, size_t position) {
  const Judge *judge = typing->summary->judge;
  GBytes *const *contents = typing->change->files->contents;
  if (is_set_aside(typing, position, bmoa_type_size(type)))
    return;
  Change change = {
      .kind = CHANGE_VALUE,
      .name = typing->change->name,
      .index = (gint64)position,
      .values = {value_at(contents[0], type, position), value_at(contents[1], type, position)}};
  Reading readings[MAX_REFERENCES];
  for (size_t i = 0; i < judge->count; i++)
    readings[i] = read_reference(typing, i, type, position);
  summary_add_errors(typing->summary, change.values, &readings[judge->count - 1]);
  /* Without a reference a file is only bytes, and NaNs with other bits differ there too. */
  if (change.values[0].low == change.values[1].low &&
      change.values[0].high == change.values[1].high)
    return;
  change.difference = difference_between(change.values[0], change.values[1]);
  change.difference.differs = true;
  size_t start = position;
  change.tolerated = known_type_at(typing->known_types, &start) == type &&
                     is_tolerated(&change.difference, typing->walk->tolerance);
  summary_add(typing->summary,
              &(JudgedChange){change, verdict_of(change.values[0], change.values[1],
                                                 judge->references, readings, judge->count)});
}

/* Returns the number of values, and sets `untyped` to the first changed byte outside them. */
static size_t add_values(Typing *typing, LayoutCursor types, size_t *untyped) {
  const FilePair *pair = typing->change->files;
  size_t count = 0;
  size_t position = 0;
  *untyped = (size_t)typing->change->index;
  for (const BmoaWritten *entry; (entry = layout_seek(&types, &position));) {
    add_value(typing, entry->type, position);
    size_t end = position + bmoa_type_size(entry->type);
    if (*untyped >= position && *untyped < end)
      *untyped = next_changed_byte(typing->walk, pair, end);
    position = end;
    if (++count % RELEASE_INTERVAL == 0) {
      judge_release_pages(typing->summary->judge);
      release_pages(pair->contents[0]);
      release_pages(pair->contents[1]);
    }
  }
  return count;
}

/* Returns the cursor of the last reference that knows types. */
static LayoutCursor open_references(Typing *typing, Layout **layouts, size_t size) {
  const Judge *judge = typing->summary->judge;
  const char *path = typing->change->files->path;
  LayoutCursor types = {0};
  for (size_t i = 0; i < judge->count; i++) {
    const Observation *run = judge->references[i].run;
    if (judge->references[i].kind == REFERENCE_STABLE) {
      g_autoptr(GBytes) file = observation_file(run, path);
      if (file && g_bytes_get_size(file) == size)
        typing->stable_files[i] = g_steal_pointer(&file);
      continue;
    }
    if (!layouts[i])
      layouts[i] = layout_new(run);
    typing->cursors[i] = layout_of_file(layouts[i], path, size);
    if (typing->cursors[i].extents)
      types = typing->cursors[i];
  }
  return types;
}

bool describe_binary(const Walk *walk, const Change *change, Layout **layouts, Summary *summary) {
  const FilePair *pair = change->files;
  size_t size = span_of(pair->contents[0]).size;
  if (change->index < 0 || size != span_of(pair->contents[1]).size)
    return false;
  /* Only a reference can show whether the file holds numbers. */
  summary->needs |= summary->judge->count ? 0 : NEEDS_PRECISION;
  Typing typing = {walk, change, summary, .known_types = known_types_of(walk->comparator, pair)};
  LayoutCursor types = open_references(&typing, layouts, size);
  if (types.extents) {
    size_t untyped;
    size_t values = add_values(&typing, types, &untyped);
    summary->in_files += values;
    summary_end_output(summary, change->name, values);
    JudgedChange rest = {*change, verdict_unknown(REASON_NO_NUMBER)};
    rest.change.index = (gint64)untyped;
    if (untyped != NO_CHANGED_BYTE)
      summary_add(summary, &rest);
    summary_end_output(summary, change->name, 1);
  }
  for (size_t i = 0; i < summary->judge->count; i++)
    g_bytes_unref(typing.stable_files[i]);
  return types.extents != NULL;
}
