#include "snapshot/format.h"

#include "execute/code.h"

enum { FORMAT_VERSION = 2 };
#define FORMAT "bmoa-snapshot"

const char *const count_names[COUNT_KINDS] = {"fma",         "fmuladd",   "contractable",
                                              "machine-fma", "estimates", "vector"};

const char *const note_names[NOTE_KINDS] = {
    "linkage",   "assumes",   "machine-code", "source-code",    "exact",        "precisions",
    "roundings", "constants", "lines",        "linked-code",    "linked-files", "unlinked",
    "not-run",   "inputs",    "input-reals",  "input-integers", "coverage"};

Snapshot *snapshot_new(void) {
  Snapshot snapshot = {.settings = json_object(),
                       .dataflow = g_ptr_array_new_with_free_func(g_free),
                       .ir = g_ptr_array_new_with_free_func(g_free),
                       .behaviour = g_ptr_array_new_with_free_func(g_free)};
  return g_memdup2(&snapshot, sizeof snapshot);
}

void snapshot_free(gpointer data) {
  Snapshot *snapshot = data;
  char *texts[] = {snapshot->source,  snapshot->symbol,    snapshot->name,
                   snapshot->unfused, snapshot->ungrouped, snapshot->path};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  json_decref(snapshot->settings);
  for (Note note = 0; note < NOTE_KINDS; note++)
    g_free(snapshot->notes[note]);
  json_decref(snapshot->summary);
  json_decref(snapshot->callees);
  json_decref(snapshot->imports);
  g_clear_pointer(&snapshot->links, g_array_unref);
  json_decref(snapshot->run);
  g_ptr_array_unref(snapshot->behaviour);
  g_ptr_array_unref(snapshot->dataflow);
  g_ptr_array_unref(snapshot->ir);
  g_free(snapshot);
}

char *snapshot_key(const Snapshot *snapshot) {
  return g_strconcat(snapshot->source, "\n", snapshot->symbol, NULL);
}

bool snapshots_share(const Snapshot *left, const Snapshot *right, Note note) {
  return left->notes[note] && g_strcmp0(left->notes[note], right->notes[note]) == 0;
}

bool snapshots_differ_elsewhere(const Snapshot *left, const Snapshot *right) {
  return snapshots_share(left, right, NOTE_MACHINE_CODE) &&
         g_strcmp0(left->notes[NOTE_LINKED_CODE], right->notes[NOTE_LINKED_CODE]) != 0;
}

bool snapshot_has_dataflow(const Snapshot *snapshot) {
  return !g_str_equal(snapshot->unfused, "-");
}

static void append_section(GString *text, const char *title, const GPtrArray *lines) {
  g_string_append_printf(text, "\n%s:\n", title);
  for (guint i = 0; i < lines->len; i++)
    g_string_append_printf(text, "  %s\n", (const char *)lines->pdata[i]);
}

char *snapshot_format(const Snapshot *snapshot, SnapshotText extent) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, FORMAT " %d\nsource: %s\nfunction: %s\n", FORMAT_VERSION, snapshot->source,
                  snapshot->name);
  if (strcmp(snapshot->symbol, snapshot->name) != 0)
    g_string_append_printf(text, "symbol: %s\n", snapshot->symbol);
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach (snapshot->settings, name, value)
    g_string_append_printf(text, "%s: %s\n", name, json_string_value(value));
  g_string_append(text, "counts:");
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
    g_string_append_printf(text, " %s=%d", count_names[kind], snapshot->counts[kind]);
  g_string_append_printf(text, "\nunfused: %s\nungrouped: %s\n", snapshot->unfused,
                         snapshot->ungrouped);
  for (Note note = 0; extent == TEXT_WHOLE && note < NOTE_KINDS; note++)
    if (snapshot->notes[note])
      g_string_append_printf(text, "%s: %s\n", note_names[note], snapshot->notes[note]);
  append_section(text, "dataflow", snapshot->dataflow);
  if (extent >= TEXT_WITH_IR && snapshot->ir->len)
    append_section(text, "ir", snapshot->ir);
  if (extent == TEXT_WHOLE && snapshot->behaviour->len)
    append_section(text, "behaviour", snapshot->behaviour);
  return g_string_free(text, FALSE);
}

GStrv meaningful_lines(const char *text) {
  g_autofree char *copy = g_utf8_make_valid(skip_bom(text), -1);
  g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
  char *rest = NULL;
  for (char *line = strtok_r(copy, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
    if (*g_strstrip(line))
      g_strv_builder_add(lines, line);
  return g_strv_builder_end(lines);
}

bool has_header(char *const *lines, const char *format, int newest, GError **error) {
  size_t length = strlen(format);
  if (!*lines || g_ascii_strncasecmp(*lines, format, length) != 0 ||
      !g_ascii_isspace((*lines)[length]))
    return false;
  const char *version = *lines + length + strspn(*lines + length, " \t");
  return g_ascii_string_to_signed(version, 10, 1, newest, NULL, NULL) ||
         fail(error, "its format is version %s, and this bmoa reads up to version %d", version,
              newest);
}

bool is_snapshot(const char *text, GError **error) {
  g_auto(GStrv) lines = meaningful_lines(text);
  return has_header(lines, FORMAT, FORMAT_VERSION, error);
}

static bool parse_counts(Snapshot *snapshot, const char *text, GError **error) {
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
    g_autofree char *prefix = g_strconcat(count_names[kind], "=", NULL);
    text += strspn(text, " \t");
    g_autofree char *word = g_strndup(text, strcspn(text, " \t"));
    gint64 count = 0;
    if (g_ascii_strncasecmp(word, prefix, strlen(prefix)) != 0 ||
        !g_ascii_string_to_signed(word + strlen(prefix), 10, 0, G_MAXINT / 4, &count, NULL))
      return fail(error, "its counts lack '%sNUMBER'", prefix);
    snapshot->counts[kind] = (int)count;
    text += strlen(word);
  }
  return true;
}

static char *take_field(Snapshot *snapshot, const char *name) {
  char *value = g_strdup(json_get_text(snapshot->settings, name));
  json_object_del(snapshot->settings, name);
  return value;
}

/* All `name: value` lines are read as settings, and then the fixed ones are taken out. */
static bool take_fields(Snapshot *snapshot, GError **error) {
  static const char *const required[] = {"source", "function", "counts", "unfused", "ungrouped"};
  for (size_t i = 0; i < G_N_ELEMENTS(required); i++)
    if (!json_get_text(snapshot->settings, required[i]))
      return fail(error, "it lacks the line '%s:'", required[i]);
  snapshot->source = take_field(snapshot, "source");
  snapshot->name = take_field(snapshot, "function");
  snapshot->symbol = take_field(snapshot, "symbol");
  if (!snapshot->symbol)
    snapshot->symbol = g_strdup(snapshot->name);
  snapshot->unfused = take_field(snapshot, "unfused");
  snapshot->ungrouped = take_field(snapshot, "ungrouped");
  for (Note note = 0; note < NOTE_KINDS; note++)
    snapshot->notes[note] = take_field(snapshot, note_names[note]);
  if (!snapshot->behaviour->len != !snapshot->notes[NOTE_INPUTS] ||
      (snapshot->behaviour->len && !snapshot->notes[NOTE_MACHINE_CODE]))
    return fail(error, "it has only a part of its behaviour");
  g_autofree char *counts = take_field(snapshot, "counts");
  return parse_counts(snapshot, counts, error);
}

static bool parse_field(Snapshot *snapshot, char *line, GError **error) {
  char *colon = strchr(line, ':');
  if (!colon)
    return fail(error, "expected 'name: value', not '%s'", line);
  g_autofree char *name = g_strchomp(g_ascii_strdown(line, colon - line));
  if (json_object_get(snapshot->settings, name))
    return fail(error, "it has the line '%s:' twice", name);
  json_object_set_new(snapshot->settings, name, json_text(g_strchug(colon + 1)));
  return true;
}

Snapshot *snapshot_parse(const char *text, GError **error) {
  g_auto(GStrv) lines = meaningful_lines(text);
  if (!has_header(lines, FORMAT, FORMAT_VERSION, error))
    return NULL;
  g_autoptr(Snapshot) snapshot = snapshot_new();
  snapshot->text_digest = hash_bytes(0, text, strlen(text));
  GPtrArray *section = NULL;
  for (char **line = lines + 1; *line; line++) {
    if (g_ascii_strcasecmp(*line, "dataflow:") == 0)
      section = snapshot->dataflow;
    else if (g_ascii_strcasecmp(*line, "ir:") == 0)
      section = snapshot->ir;
    else if (g_ascii_strcasecmp(*line, "behaviour:") == 0)
      section = snapshot->behaviour;
    else if (section)
      g_ptr_array_add(section, g_strdup(*line));
    else if (!parse_field(snapshot, *line, error))
      return NULL;
  }
  if (!take_fields(snapshot, error) || (!section && !fail(error, "it lacks the line 'dataflow:'")))
    return NULL;
  return g_steal_pointer(&snapshot);
}
