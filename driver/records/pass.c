#include "records/pass.h"

#include "abi/steps.h"

enum { KEPT_LINES = 40, FEW_LINES = 8 };

const char *const pass_stage_names[] = {BMOA_STEPS_FRONT_END, BMOA_STEPS_PIPELINE,
                                        BMOA_STEPS_BACK_END};
const char *const pass_role_names[] = {"rewrites", "rewrites-instead", "rewrites-again", "prepares",
                                       "prevents"};

static unsigned index_of(const char *name, const char *const *names, unsigned count) {
  unsigned index = 0;
  while (index < count && g_strcmp0(name, names[index]) != 0)
    index++;
  return index;
}

PassStage pass_stage_named(const char *name) {
  return index_of(name, pass_stage_names, PASS_STAGES);
}

PassRole pass_role_of(const json_t *record) {
  return index_of(json_string_value(record_context(record, "role")), pass_role_names, PASS_ROLES);
}

json_t *pass_records_of(const json_t *records, const json_t *culprit, const char *subject) {
  json_t *found = records_about(records, subject);
  for (size_t i = json_array_size(found); i-- > 0;)
    if (!json_equal(record_context(json_array_get(found, i), "culprit"),
                    json_object_get(culprit, "id")))
      json_array_remove(found, i);
  return found;
}

const json_t *pass_record_to_name(const json_t *passes) {
  for (size_t i = 0; i < json_array_size(passes); i++) {
    const json_t *record = json_array_get(passes, i);
    if (!pass_role_rewrites(pass_role_of(record)) && record_evidence(record, "other_side"))
      return record;
  }
  const json_t *first = json_array_get(passes, 0);
  return pass_role_of(first) == PASS_REWRITES ? first : NULL;
}

bool pass_claim_of(const json_t *records, const json_t *culprit, PassClaim *claim) {
  g_autoptr(json_t) passes = pass_records_of(records, culprit, "pass");
  const json_t *record = json_array_get(passes, 0);
  const json_t *context = record_whole_context(record);
  *claim = (PassClaim){json_get_text(context, "pass"), json_get_text(context, "argument"),
                       pass_stage_named(json_get_text(context, "stage")),
                       json_get_text(context, "side")};
  return pass_role_of(record) == PASS_REWRITES && claim->name && claim->stage != PASS_STAGES &&
         claim->side && json_get_text(context, "symbol") && json_get_text(context, "compiler") &&
         json_is_string(record_evidence(record, "module"));
}

/* The instructions of `lines` that `others` lacks, borrowed. */
static GPtrArray *lines_beyond(char *const *lines, char *const *others, const GRegex *ignored) {
  g_autoptr(GHashTable) unmatched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (; *others; others++) {
    char *key = g_regex_replace_literal(ignored, *others, -1, 0, "", 0, NULL);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(unmatched, key));
    g_hash_table_insert(unmatched, key, GINT_TO_POINTER(count + 1));
  }
  GPtrArray *beyond = g_ptr_array_new();
  for (; *lines; lines++) {
    char *key = g_regex_replace_literal(ignored, *lines, -1, 0, "", 0, NULL);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(unmatched, key));
    g_hash_table_insert(unmatched, key, GINT_TO_POINTER(count - 1));
    if (count <= 0 && **lines == ' ')
      g_ptr_array_add(beyond, *lines);
  }
  return beyond;
}

typedef enum { LINE_OTHER, LINE_PASSES_ON, LINE_COMPUTES } LineKind;

static LineKind kind_of(const char *line) {
  if (!strstr(line, BMOA_STEPS_MARK))
    return LINE_OTHER;
  return g_str_has_prefix(line, "  store ") || g_str_has_prefix(line, "  ret ") ||
                 strstr(line, " = phi ")
             ? LINE_PASSES_ON
             : LINE_COMPUTES;
}

static LineKind best_kind(const GPtrArray *lines) {
  LineKind best = LINE_OTHER;
  for (guint i = 0; i < lines->len; i++)
    best = MAX(best, kind_of(lines->pdata[i]));
  return best;
}

static bool is_of_culprit(const char *line, const json_t *culprit) {
  const char *colon = strstr(line, BMOA_STEPS_MARK) ? strrchr(line, ':') : NULL;
  const json_t *numbers = record_context(culprit, "lines");
  for (size_t i = 0; colon && i < json_array_size(numbers); i++)
    if (json_integer_value(json_array_get(numbers, i)) == g_ascii_strtoll(colon + 1, NULL, 10))
      return true;
  return false;
}

/* Of many, only the most telling kind is kept, and the culprit's own lines come first. */
static void add_lines(json_t *change, const char *key, const GPtrArray *lines, LineKind least,
                      const json_t *culprit) {
  g_autoptr(GPtrArray) first = g_ptr_array_new();
  g_autoptr(GPtrArray) rest = g_ptr_array_new();
  LineKind kind = lines->len <= FEW_LINES ? least : MAX(best_kind(lines), least);
  guint count = 0;
  for (guint i = 0; i < lines->len; i++)
    count += kind_of(lines->pdata[i]) >= kind;
  for (guint i = 0; i < lines->len; i++)
    if (kind_of(lines->pdata[i]) >= kind)
      g_ptr_array_add(count <= FEW_LINES || is_of_culprit(lines->pdata[i], culprit) ? first : rest,
                      lines->pdata[i]);
  g_ptr_array_extend(first, rest, NULL, NULL);
  json_t *kept = json_array();
  for (guint i = 0; i < MIN(count, KEPT_LINES); i++)
    json_array_append_new(kept, json_text((char *)first->pdata[i] + strspn(first->pdata[i], " ")));
  g_autofree char *count_key = g_strconcat(key, "_lines", NULL);
  json_object_set_new(change, key, kept);
  json_object_set_new(change, count_key, json_integer(count));
}

/* The loop vectorizer leaves the loop that it started from, whose lines show what was there. */
static GPtrArray *lines_at_places_of(char *const *lines, const GPtrArray *others) {
  g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < others->len; i++)
    if (kind_of(others->pdata[i]) == LINE_COMPUTES)
      g_hash_table_add(places, strstr(others->pdata[i], BMOA_STEPS_MARK));
  GPtrArray *found = g_ptr_array_new();
  for (; *lines; lines++)
    if (kind_of(*lines) == LINE_COMPUTES &&
        g_hash_table_contains(places, strstr(*lines, BMOA_STEPS_MARK)))
      g_ptr_array_add(found, *lines);
  return found;
}

json_t *pass_change_of(const json_t *culprit, const char *pass, const char *before,
                       const char *after) {
  bool of_two_compiles =
      g_strcmp0(pass, BMOA_STEPS_FRONT_END) == 0 || g_strcmp0(pass, BMOA_STEPS_SELECTION) == 0;
  /* Two compiles number their values differently. */
  g_autoptr(GRegex) ignored = g_regex_new(of_two_compiles ? "%[-\\w.]+|\\b(fast|nnan|ninf|nsz|arcp|"
                                                            "contract|afn|reassoc|killed) "
                                                          : BMOA_STEPS_MARK ".*",
                                          G_REGEX_RAW, 0, NULL);
  g_auto(GStrv) old_lines = g_strsplit(before, "\n", 0);
  g_auto(GStrv) new_lines = g_strsplit(after, "\n", 0);
  g_autoptr(GPtrArray) gone = lines_beyond(old_lines, new_lines, ignored);
  g_autoptr(GPtrArray) come = lines_beyond(new_lines, old_lines, ignored);
  g_autoptr(GPtrArray) sources = lines_at_places_of(old_lines, come);
  bool stays = sources->len && best_kind(gone) != LINE_COMPUTES;
  LineKind least = best_kind(gone) || best_kind(come) ? LINE_PASSES_ON : LINE_OTHER;
  json_t *change = json_pack("{sb}", "before_stays", stays);
  add_lines(change, "before", stays ? sources : gone, least, culprit);
  /* What replaces a test of a number may be no floating-point instruction at all. */
  add_lines(change, "after", come, come->len <= FEW_LINES && !best_kind(come) ? LINE_OTHER : least,
            culprit);
  return change;
}
