#include "reduce/subject.h"

#include "explain/source.h"
#include "records/culprits.h"
#include "records/record.h"
#include "support/style.h"
#include "switches/policy.h"

enum { LISTED_NAMES = 8 };

/* Borrowed from the records. */
static const json_t *program_of(const json_t *records) {
  g_autoptr(json_t) programs = records_about(records, "program");
  return json_array_get(programs, 0);
}

static void say_why_none(const json_t *program, const json_t *culprits, const char *directory,
                         GError **error) {
  g_autofree char *causes =
      list_in_words(record_context(program, "mechanisms"), NULL, LISTED_NAMES);
  const json_t *first = json_array_get(culprits, 0);
  if (!record_deviates(program))
    fail(error, "%s has no culprit: no output deviates", directory);
  else if (g_strcmp0(json_get_text(record_whole_context(program), "depth"), "mechanism") == 0)
    fail(error, "%s has no culprit, as it was made with --depth mechanism; explain again without",
         directory);
  else if (json_get_text(record_whole_context(first), "symbol"))
    fail(error, "the sides differ in '%s' even when both are strict (%s), so no pass is at fault",
         json_get_text(record_whole_context(first), "function"), json_get_text(first, "mechanism"));
  else
    fail(error, "%s names no function as a culprit (the cause is %s), so there is none to reduce",
         directory, *causes ? causes : "unknown");
}

json_t *subject_records(const json_t *records, const char *directory, const char *name,
                        GError **error) {
  const json_t *program = program_of(records);
  if (!json_is_array(record_context(program, "arguments"))) {
    fail(error, "%s does not hold the results of bmoa explain", directory);
    return NULL;
  }
  g_autoptr(json_t) culprits = culprit_records(records);
  g_autoptr(json_t) names = json_array();
  g_autoptr(json_t) chosen = json_array();
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    json_t *record = json_array_get(culprits, i);
    Subject subject = subject_of(records, record);
    if (!subject.symbol || !subject.function || !subject.path || !subject.file ||
        record_context(record, "divergence"))
      continue;
    json_array_append_new(names, json_string(subject.function));
    if (!name || g_str_equal(name, subject.function) || g_str_equal(name, subject.symbol))
      json_array_append(chosen, record);
  }
  g_autofree char *known = list_in_words(names, NULL, LISTED_NAMES);
  if (json_array_size(names) == 0)
    say_why_none(program, culprits, directory, error);
  else if (json_array_size(chosen) == 0)
    fail(error, "'%s' is not a culprit in %s, which has %s", name, directory, known);
  return json_array_size(chosen) ? g_steal_pointer(&chosen) : NULL;
}

Subject subject_of(const json_t *records, const json_t *record) {
  const json_t *context = record_whole_context(record);
  Subject subject = {records,
                     record,
                     json_get_text(context, "function"),
                     json_get_text(context, "symbol"),
                     json_get_text(context, "file"),
                     json_get_text(context, "path"),
                     mechanisms_from_json(record_context(record, "mechanisms")),
                     SIDE_COUNT};
  for (SideIndex side = BASELINE; side < SIDE_COUNT; side++)
    if (g_strcmp0(json_get_text(context, "side"), side_names[side]) == 0)
      subject.side = side;
  return subject;
}

bool subject_check_source(const Subject *subject, GError **error) {
  const json_t *quoted = record_context(subject->record, "source");
  size_t count = json_array_size(quoted);
  g_autoptr(json_t) now =
      source_lines(subject->path, json_get_int(json_array_get(quoted, 0), "line"),
                   json_get_int(json_array_get(quoted, count - 1), "line"));
  return count == 0 || json_equal(quoted, now) ||
         fail(error, "%s has changed or gone since the analysis; run bmoa explain again",
              subject->path);
}

bool subject_check_objects(const Side *candidate, const json_t *commands, GError **error) {
  const GPtrArray *units = candidate->engine->build->units;
  if (json_array_size(commands) != units->len)
    return fail(error, "the build compiles other files than it did; run bmoa explain again");
  for (unsigned i = 0; i < units->len; i++)
    if (g_strcmp0(json_get_text(json_array_get(commands, i), "object"),
                  candidate->objects[i]->digest) != 0)
      return fail(error,
                  "%s, a header of it, its flags or its compiler have changed since the analysis; "
                  "run bmoa explain again",
                  unit_path(units->pdata[i]));
  return true;
}

static bool is_suspect(const Subject *subject, const Build *build, const Unit *unit) {
  const json_t *files = record_context(program_of(subject->records), "files");
  for (size_t i = 0; i < json_array_size(files); i++) {
    const char *file = json_string_value(json_array_get(files, i));
    g_autofree char *path = file ? g_canonicalize_filename(file, build->root) : NULL;
    if (g_strcmp0(path, unit_path(unit)) == 0)
      return true;
  }
  return g_str_equal(subject->path, unit_path(unit));
}

bool side_has_ir(const Side *side) {
  for (unsigned i = 0; i < side_unit_count(side); i++)
    if (compiler_takes_plugin(side->pieces[i].unit->compiler, NULL))
      return true;
  return false;
}

bool subject_find(const Subject *subject, const Side *side, unsigned unit,
                  const FunctionFacts **found, GError **error) {
  const Workpiece *piece = &side->pieces[unit];
  *found = NULL;
  if (!is_suspect(subject, side->engine->build, piece->unit))
    return true;
  /* A function of a header may be in another unit too. */
  bool is_needed = g_str_equal(subject->path, unit_path(piece->unit)) || !side_has_ir(side);
  if (!compiler_takes_plugin(piece->unit->compiler, is_needed ? error : NULL)) {
    g_prefix_error(error, "a test is made of LLVM's IR, but ");
    return !is_needed;
  }
  const Facts *facts = edit_facts(piece, 0, error);
  FOR_EACH (const FunctionFacts, function, facts ? facts->functions : NULL) {
    /* Static functions of other files may have the same symbol. */
    bool is_there = g_strcmp0(function->place.file, subject->path) == 0;
    FOR_EACH (const LineFacts, line, function->lines)
      is_there |= g_strcmp0(line->place.file, subject->path) == 0;
    if (is_there && g_str_equal(function->symbol, subject->symbol))
      *found = function;
  }
  return facts != NULL;
}

GArray *subject_lines(const Subject *subject) {
  GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
  const json_t *lines = record_context(subject->record, "lines");
  if (!json_is_true(record_context(subject->record, "lines_searched")) ||
      json_array_size(record_context(subject->record, "lines_elsewhere")))
    return places;
  for (size_t i = 0; i < json_array_size(lines); i++) {
    Place place = {g_intern_string(subject->path), json_integer_value(json_array_get(lines, i))};
    g_array_append_val(places, place);
  }
  return places;
}

BmoaMechanisms policy_mechanisms(void) {
  return mechanisms_of_stage(BMOA_STAGE_PLUGIN) & ~BMOA_KEPT_BY_STRICT;
}

/* Without vectors there is no call of a vector library. */
BmoaMechanisms subject_switches(const Subject *subject) {
  bool by_library = subject->mechanisms & BMOA_ONLY(BMOA_VECTOR_LIBRARY);
  return subject->mechanisms ? (subject->mechanisms & mechanisms_of_stage(BMOA_STAGE_PLUGIN)) |
                                   (by_library ? BMOA_ONLY(BMOA_VECTORIZATION) : 0)
                             : policy_mechanisms();
}

BmoaMechanisms subject_front_end(const Subject *subject) {
  BmoaMechanisms front_end = subject->mechanisms & mechanisms_of_stage(BMOA_STAGE_FRONT_END);
  FOR_EACH_MECHANISM (mechanism, front_end)
    if (!mechanism_table[mechanism].enabler)
      return front_end;
  return subject_switches(subject) ? 0 : front_end;
}

char *policy_against(BmoaMechanisms mechanisms, const FunctionFacts *function,
                     const GArray *lines) {
  g_autoptr(Catalog) catalog = catalog_new(0);
  g_autoptr(Plan) plan = plan_new();
  const Function holder = {.facts = function};
  FOR_EACH (const Place, line, lines)
    plan_add(plan, (Toggle){&holder, mechanisms, .line = *line});
  if (plan->len == 0)
    plan_add(plan, (Toggle){function ? &holder : NULL, .mechanisms = mechanisms});
  char *policy = policy_of_plan(catalog, plan);
  return policy ? policy : g_strdup("");
}
