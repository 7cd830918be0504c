/* Checks that the two runs of a record on a pass differ in that pass alone, and what a culprit's
 * record makes of them. */
#include "audit/audit.h"
#include "passes/steps.h"
#include "support/files.h"

static const char *context_text(const json_t *record, const char *key) {
  return json_string_value(record_context(record, key));
}

static char *cited_file(Audit *audit, const json_t *citation, GError **error) {
  char *path = audit_cited_path(audit, citation);
  if (!path)
    fail(error, "a file is not cited");
  return path;
}

static char *cited_text(Audit *audit, const json_t *record, const char *key, GError **error) {
  g_autofree char *path = cited_file(audit, record_evidence(record, key), error);
  char *text = NULL;
  return path && g_file_get_contents(path, &text, NULL, error) ? text : NULL;
}

/* On the baseline's side, the run with the pass is the nearer to the baseline. */
static bool is_mirrored(const json_t *record) {
  return g_strcmp0(context_text(record, "side"), "baseline") == 0;
}

/* Notes a problem unless a compile of the run had that step as its option. */
static bool expect_option(Audit *audit, const json_t *record, bool with_pass, const char *name,
                          const char *id, GError **error) {
  const json_t *run =
      record_evidence(record, with_pass != is_mirrored(record) ? "changed" : "base");
  g_autofree char *path = cited_file(audit, json_object_get(run, "variant"), error);
  g_autoptr(json_t) variant = path ? read_json(path, error) : NULL;
  g_autofree char *option = g_strconcat("-bmoa-", name, "=", id, NULL);
  const json_t *compiles = json_object_get(variant, "compiles");
  bool has_option = false;
  for (size_t i = 0; i < json_array_size(compiles); i++) {
    const json_t *command = json_object_get(json_array_get(compiles, i), "command");
    for (size_t w = 0; w < json_array_size(command); w++)
      has_option |= json_is_string(json_array_get(command, w)) &&
                    g_str_has_suffix(json_string_value(json_array_get(command, w)), option);
  }
  if (variant && !has_option)
    audit_problem(audit, record, "conservative support: its run %s the pass was not built with %s",
                  with_pass ? "with" : "without", option);
  return variant != NULL;
}

static bool check_step(Audit *audit, const json_t *record, GError **error) {
  g_autofree char *path = cited_file(audit, record_evidence(record, "steps"), error);
  g_autoptr(GArray) steps = path ? steps_read(path, error) : NULL;
  const Step *step = NULL;
  FOR_EACH (const Step, listed, steps)
    step = g_strcmp0(listed->id, context_text(record, "step")) == 0 ? listed : step;
  if (!step)
    return steps && fail(error, "its step is not among those of the compile");
  const char *const listed[][2] = {{"pass", step->pass},
                                   {"argument", step->argument},
                                   {"symbol", step->symbol ? step->symbol : ""},
                                   {"stage", pass_stage_names[step->stage]}};
  for (size_t i = 0; i < G_N_ELEMENTS(listed); i++)
    audit_expect_text(audit, record, listed[i][0], record_context(record, listed[i][0]),
                      listed[i][1]);
  const char *previous = step == array_start(steps) ? step->id : step[-1].id;
  const char *option = pass_role_rewrites(pass_role_of(record)) ? "stop-after" : "skip-after";
  return expect_option(audit, record, false, option, previous, error) &&
         expect_option(audit, record, true, option, step->id, error);
}

static const json_t *culprit_of(const Audit *audit, const json_t *record) {
  for (size_t i = 0; i < json_array_size(audit->records); i++)
    if (json_equal(json_object_get(json_array_get(audit->records, i), "id"),
                   record_context(record, "culprit")))
      return json_array_get(audit->records, i);
  return NULL;
}

static bool check_change(Audit *audit, const json_t *record, GError **error) {
  g_autofree char *before = cited_text(audit, record, "before", error);
  g_autofree char *after = before ? cited_text(audit, record, "after", error) : NULL;
  if (!after)
    return false;
  g_autoptr(json_t) change =
      pass_change_of(culprit_of(audit, record), context_text(record, "pass"), before, after);
  audit_expect(audit, record, "context.change", record_context(record, "change"), change);
  return true;
}

/* The other side has the result from before the pass, and not the one after it. */
static bool check_other_side(Audit *audit, const json_t *record, GError **error) {
  g_auto(CitedPair) pair = {0};
  const Observation *other =
      audit_open_pair(audit, record, &pair, error)
          ? audit_open_run(audit, record_evidence(record, "other_side"), pair.runs, error)
          : NULL;
  bool mirrored = is_mirrored(record);
  for (int with_pass = 0; other && with_pass <= 1; with_pass++) {
    const Observation *own = pair.runs->pdata[with_pass != mirrored];
    g_autoptr(json_t) description =
        comparator_describe(pair.comparator, mirrored ? own : other, mirrored ? other : own,
                            pair.references, pair.reference_count);
    if (description_misses_goal(description) != with_pass)
      audit_problem(audit, record, "conservative support: the sides %s",
                    with_pass ? "still agree after its pass" : "differ before its pass");
  }
  return other != NULL;
}

bool audit_pass(Audit *audit, const json_t *record, GError **error) {
  PassRole role = pass_role_of(record);
  if (role == PASS_ROLES)
    return fail(error, "it has no role");
  bool parts_sides = role == PASS_REWRITES || role == PASS_REWRITES_INSTEAD ||
                     record_evidence(record, "other_side");
  if (!parts_sides && !record_deviates(record))
    audit_problem(audit, record, "conservative support: its pair does not bear it out");
  return check_step(audit, record, error) && check_change(audit, record, error) &&
         (!parts_sides || check_other_side(audit, record, error));
}

void audit_pass_of_culprit(Audit *audit, const json_t *culprit) {
  g_autoptr(json_t) passes = pass_records_of(audit->records, culprit, "pass");
  const json_t *named = pass_record_to_name(passes);
  if (named || record_context(culprit, "pass"))
    audit_expect_text(audit, culprit, "context.pass", record_context(culprit, "pass"),
                      context_text(named, "pass"));
}
