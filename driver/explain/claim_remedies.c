/* The records on remedies that hold. */
#include "explain/claims.h"
#include "records/restore.h"
#include "switches/policy.h"

#include <math.h>

/* Shorter runs are mostly the cost of starting a process. */
static const double long_enough_to_time = 0.1;
enum { RUNS_IF_SHORT = 7 };

/* Compilers that take the same flags share an entry. */
static json_t *compile_flags_of(const Contrast *contrast, const Remedy *remedy,
                                const char *policy_path) {
  json_t *entries = json_array();
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (SideIndex index = SIDE_COUNT; index-- > 0;) {
    const Side *side = contrast->sides[index];
    for (unsigned i = 0; i < side_unit_count(side) && !side->strict; i++) {
      g_autofree char *line = remedy_compile_flags(remedy, side, i, policy_path);
      if (*line && g_hash_table_add(seen, g_strdup(line)))
        json_array_append_new(entries, json_pack("{so so}", "compiler",
                                                 json_text(side->pieces[i].unit->compiler->path),
                                                 "flags", json_text(line)));
    }
  }
  return entries;
}

static bool gets_flags(const Contrast *contrast, const Remedy *remedy, unsigned unit) {
  g_autofree char *line = remedy_compile_flags(remedy, contrast->sides[CANDIDATE], unit, "");
  return *line;
}

/* Empty if it is for all. */
static json_t *files_of(const Contrast *contrast, const Remedy *remedy) {
  json_t *files = json_array();
  unsigned units = side_unit_count(contrast->sides[CANDIDATE]);
  for (unsigned i = 0; i < units; i++)
    if (remedy->only_units ? remedy->only_units[i] : gets_flags(contrast, remedy, i))
      json_array_append_new(files,
                            json_text(contrast_short_path(contrast, contrast_source(contrast, i))));
  if (json_array_size(files) == units)
    json_array_clear(files);
  return files;
}

static json_t *edits_of(const Contrast *contrast, const Remedy *remedy) {
  json_t *edits = json_array();
  FOR_EACH (const SourceEdit, edit, remedy->edits) {
    const FunctionFacts *function = edit->function;
    json_array_append_new(edits, json_pack("{ss ss si so ss*}", "function", function->name, "file",
                                           contrast_short_path(contrast, function->place.file),
                                           "line", function->place.line, "pragmas",
                                           edit->pragmas ? json_texts(edit->pragmas) : json_array(),
                                           "attribute", edit->attribute));
  }
  return edits;
}

/* Which outputs both sides then give: one side's, or others. Of those it names the first. */
static json_t *result_of(const Ledger *ledger, const Contrast *whole, const Trial *fixed) {
  json_t *result = json_pack("{sn si}", "side", "exit_status", fixed->status.code);
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    if (!contrast_runs_differ(whole, whole->runs[side], fixed)) {
      json_object_set_new(result, "side", json_string(side_names[side]));
      return result;
    }
  g_autoptr(json_t) before = ledger_describe(ledger, whole->runs[BASELINE], whole->runs[CANDIDATE]);
  g_autoptr(json_t) after = ledger_describe(ledger, whole->runs[BASELINE], fixed);
  const json_t *output = json_array_get(json_object_get(before, "outputs"), 0);
  const char *key = "strict";
  const json_t *changed = json_object_get(after, "outputs");
  for (size_t i = 0; i < json_array_size(changed); i++)
    if (json_equal(json_object_get(json_array_get(changed, i), "id"),
                   json_object_get(output, "id"))) {
      output = json_array_get(changed, i);
      key = "candidate";
      break;
    }
  g_autofree char *decimal = g_strconcat(key, "_decimal", NULL);
  json_object_set(result, "id", json_object_get(output, "id"));
  json_object_set(result, "value",
                  json_object_get(output, json_get_text(output, decimal) ? decimal : key));
  return result;
}

static json_t *claim_remedy(Ledger *ledger, const Legs *legs, const Leg *leg, const Remedy *remedy,
                            const char *subject, GError **error) {
  const Contrast *contrast = remedy->whole ? legs->whole : &leg->attribution->broad->contrast;
  Claim claim = remedy->whole ? claim_on(legs, SIDE_COUNT, subject, "none", remedy->whole->runs)
                              : claim_on(legs, leg->side, subject, "none", remedy->pair->runs);
  json_t *record = ledger_add(ledger, &claim, error);
  if (!record)
    return NULL;
  g_autofree char *policy_path = restore_policy_path(ledger->results);
  g_autofree char *link = remedy_link_flags(contrast, remedy);
  record_set_context(record, "compile_flags", compile_flags_of(contrast, remedy, policy_path));
  record_set_context(record, "only_files", files_of(contrast, remedy));
  record_set_context(record, "link_flags", json_text(*link ? link : NULL));
  if (remedy->whole)
    record_set_context(record, "gives", result_of(ledger, contrast, claim.changed));
  if (remedy->edits)
    record_set_context(record, "edits", edits_of(contrast, remedy));
  return record;
}

/* Whether the plan reaches some suspect by a policy or, if not `by_policy`, by flags. */
static bool is_applied(const Contrast *contrast, const Remedy *remedy, bool by_policy) {
  for (SideIndex index = 0; index < SIDE_COUNT && remedy->plan; index++) {
    const Side *side = contrast->sides[index];
    for (unsigned i = 0; i < side_unit_count(side) && !side->strict; i++)
      if (remedy->catalog->units[i].suspect && side->switches[i]->takes_policy == by_policy)
        return true;
  }
  return false;
}

static const char *reach_of(const Contrast *contrast, const Remedy *remedy) {
  if (is_applied(contrast, remedy, false))
    return "files";
  const char *reach = "build";
  FOR_EACH (const Toggle, toggle, remedy->plan) {
    if (toggle->line.line)
      return "lines";
    reach = toggle->function ? "functions" : reach;
  }
  return reach;
}

/* Behind a launcher, processor time cannot be counted. */
static double seconds_of(const Trial *trial, const ExplainOptions *options) {
  const RunStatus *status = observation_status(trial->observation);
  return options->launched ? status->seconds : status->cpu_seconds;
}

/* Compares the fastest of as many runs of each. A fix for accuracy is timed in any case, as what it
 * keeps is the reason to ask for one. */
static bool add_speed(json_t *record, const Baseline *baseline, const ExplainOptions *options,
                      const Remedy *fix, GError **error) {
  const GPtrArray *runs = baseline->repeats->candidate_runs;
  double candidate = INFINITY;
  for (guint i = 0; i < runs->len; i++)
    candidate = fmin(candidate, seconds_of(runs->pdata[i], options));
  bool is_short = candidate < long_enough_to_time;
  /* A run that fails may have stopped early. */
  if (options->goal != GOAL_ACCURACY &&
      (is_short || !run_status_equal(&baseline->repeats->candidate->status,
                                     &fix->pair->runs[CANDIDATE]->status)))
    return true;
  double fixed = INFINITY;
  for (unsigned repeat = 0; repeat < MAX(runs->len, is_short ? RUNS_IF_SHORT : 0); repeat++) {
    g_autoptr(Trial) trial = remedy_repeat(&baseline->contrast, fix, repeat, error);
    g_autoptr(Trial) plain =
        trial && repeat >= runs->len
            ? trial_repeat(baseline->repeats->candidate, &(TrialRequest){.repeat = repeat}, error)
            : NULL;
    if (!trial || (repeat >= runs->len && !plain))
      return false;
    fixed = fmin(fixed, seconds_of(trial, options));
    candidate = plain ? fmin(candidate, seconds_of(plain, options)) : candidate;
  }
  if (fixed > 0)
    record_set_context(record, "speed",
                       json_pack("{sf sf sf}", "candidate_seconds", candidate, "fixed_seconds",
                                 fixed, "kept", candidate / fixed));
  return true;
}

/* Plain flags that give one side its strict build's outputs, unless that makes it fail. */
static bool claim_partial_fix(Ledger *ledger, const Legs *legs, const Leg *leg, GError **error) {
  const Remedy *flags = leg->attribution->flags;
  Trial *const *ends = legs->ends[leg->side].runs;
  if (!remedy_holds(flags) || (trial_passes(ends[CANDIDATE]) && !trial_passes(ends[BASELINE])))
    return true;
  json_t *record = claim_remedy(ledger, legs, leg, flags, "side-fix", error);
  if (record)
    record_set_context(record, "side", json_string(side_names[leg->side]));
  return record != NULL;
}

static bool claim_fix(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                      const Legs *legs, const Leg *leg, char **policy, GError **error) {
  const Attribution *attribution = leg->attribution;
  const Contrast *contrast = &baseline->contrast;
  const Remedy *fix = attribution_best_remedy(attribution);
  if (!fix)
    return true;
  json_t *record = claim_remedy(ledger, legs, leg, fix, "fix", error);
  if (!record ||
      (attribution_is_complete(attribution) && !add_speed(record, baseline, options, fix, error)))
    return false;
  g_autofree char *text =
      is_applied(contrast, fix, true) ? policy_of_plan(fix->catalog, fix->plan) : NULL;
  *policy = g_strdup(text ? text : "");
  record_set_context(record, "policy", json_text(text));
  record_set_context(record, "reach", json_string(reach_of(contrast, fix)));
  /* A fix without a policy is plain flags itself. */
  const Remedy *const alternatives[] = {text ? attribution->flags : NULL, attribution->pragmas};
  for (size_t i = 0; i < G_N_ELEMENTS(alternatives); i++)
    if (remedy_holds(alternatives[i]) &&
        !claim_remedy(ledger, legs, leg, alternatives[i], "alternative", error))
      return false;
  return true;
}

bool claim_remedies(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                    const Legs *legs, char **policy, GError **error) {
  FOR_EACH (const Leg, leg, legs->outer->len ? legs->outer : legs->undefined)
    if (!(leg->attribution->broad->contrast.is_partial
              ? claim_partial_fix(ledger, legs, leg, error)
              : claim_fix(ledger, baseline, options, legs, leg, policy, error)))
      return false;
  return true;
}
