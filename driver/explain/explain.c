#include "explain/catalog.h"
#include "explain/evidence.h"
#include "explain/plan.h"

/* If the results do not add up, a rare instability may be why: more repeats can show it. */
enum { REPEATS = 3, REPEATS_IN_DOUBT = 8, MAX_ROUNDS = 8 };

const char *const depth_names[] = {"mechanism", "function", "line", NULL};

bool explain_check_compilers(const Build *build, const ExplainOptions *options, GError **error) {
  for (guint i = 0; i < build->units->len && !options->baseline; i++) {
    const Unit *unit = build->units->pdata[i];
    if (!compiler_takes_plugin(unit->compiler, error)) {
      g_prefix_error(error, "cannot analyse %s: ", unit->source);
      return false;
    }
  }
  return true;
}

static json_t *compilers_of(const Analysis *analysis, Side side) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  json_t *compilers = json_array();
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    const Compiler *compiler = analysis->subjects[i].pieces[side].unit->compiler;
    if (g_hash_table_add(seen, (gpointer)compiler))
      json_array_append_new(compilers, compiler_to_json(compiler));
  }
  return compilers;
}

static json_t *commands_of(const Analysis *analysis) {
  json_t *commands = json_array();
  for (unsigned i = 0; i < analysis->subject_count; i++)
    json_array_append_new(commands, object_to_json(analysis->subjects[i].objects[SIDE_CANDIDATE]));
  return commands;
}

static bool record_program(Analysis *analysis, GError **error) {
  const ExplainOptions *options = analysis->options;
  Claim claim = {
      analysis_baseline_name(analysis), "program", "unknown", analysis->trials[SIDE_BASELINE],
      analysis->trials[SIDE_CANDIDATE], true};
  json_t *record = analysis->program_record = ledger_add(analysis->ledger, &claim, error);
  g_autoptr(json_t) commands = commands_of(analysis);
  json_t *cited =
      record ? results_cite_json(analysis->ledger->results, "candidate", commands, error) : NULL;
  if (!cited)
    return false;
  record_set_evidence(record, "candidate_commands", cited);
  json_object_update_new(
      json_object_get(record, "context"),
      json_pack("{ss so ss ss so so so s{sf sf sI} si}", "version", BMOA_VERSION, "directory",
                json_text(analysis->engine->build->root), "depth", depth_names[options->depth],
                "input", analysis->engine->input_digest, "compilers",
                compilers_of(analysis, SIDE_CANDIDATE), "baseline", json_text(options->baseline),
                "baseline_compilers", compilers_of(analysis, SIDE_BASELINE), "tolerance",
                "absolute", options->tolerance.absolute, "relative", options->tolerance.relative,
                "ulps", (json_int_t)options->tolerance.ulps, "baseline_exit_status",
                analysis->trials[SIDE_BASELINE]->status.code));
  return true;
}

static json_t *undecided_in(const Analysis *analysis) {
  const Plan *plan = analysis->culprit_plan ? analysis->culprit_plan : analysis->file_plan;
  json_t *names = json_array();
  for (guint i = 0; plan && i < plan->len; i++) {
    const Toggle *toggle = plan_at(plan, i);
    if (toggle->undecided && toggle->function)
      json_array_append_new(names, json_text(toggle->function->name));
    else if (toggle->undecided && toggle->subject)
      json_array_append_new(names, json_text(analysis_short_path(analysis, toggle->subject->path)));
  }
  return names;
}

/* The program's record and those of its outputs were made before their mechanism was known. */
static void conclude(Analysis *analysis, bool deviates) {
  json_t *program = analysis->program_record;
  json_t *files = json_array();
  for (guint i = 0; analysis->file_plan && i < analysis->file_plan->len; i++) {
    const Subject *subject = plan_at(analysis->file_plan, i)->subject;
    if (subject)
      json_array_append_new(files, json_text(analysis_short_path(analysis, subject->path)));
  }
  record_set_context(program, "files", files);
  record_set_context(
      program, "has_values",
      json_boolean(observation_has_output(analysis->trials[SIDE_BASELINE]->observation, "*")));
  record_set_context(program, "shadows_cross_messages", json_false());
  if (analysis->references && analysis->references->failure)
    record_set_context(program, "no_reference", json_text(analysis->references->failure));
  record_set_context(program, "mechanisms",
                     mechanisms_to_json(attribution_supported(analysis->pairs)));
  record_set_context(program, "complete", json_boolean(!analysis->unfinished));
  record_set_context(program, "undecided", undecided_in(analysis));
  bool removable = analysis->needed && !analysis->unfinished;
  record_set_context(program, "removable", json_boolean(removable));
  if (deviates)
    ledger_set_mechanism(analysis->ledger, program,
                         attribution_label(attribution_causes(analysis->pairs), removable));
}

static bool goes_on(Analysis *analysis, Depth depth, const Plan *so_far) {
  return so_far && analysis->options->depth >= depth && !analysis_out_of_time(analysis);
}

static bool narrow_down(Analysis *analysis, GError **error) {
  return (!analysis->needed || !goes_on(analysis, DEPTH_FUNCTION, analysis->plan) ||
          find_functions(analysis, error)) &&
         (!goes_on(analysis, DEPTH_LINE, analysis->culprit_plan) || find_lines(analysis, error)) &&
         (analysis->options->depth == DEPTH_MECHANISM || record_culprits(analysis, error)) &&
         record_fix(analysis, error) &&
         (!goes_on(analysis, DEPTH_LINE, analysis->plan) || record_alternatives(analysis, error)) &&
         add_machine_evidence(analysis, analysis->program_record, analysis->trials[SIDE_BASELINE],
                              analysis->trials[SIDE_CANDIDATE], error);
}

static bool attribute(Analysis *analysis, GError **error) {
  return find_suspects(analysis, error) &&
         (!analysis_can_toggle(analysis) || !analysis->file_plan->len ||
          !goes_on(analysis, DEPTH_MECHANISM, analysis->file_plan) ||
          find_mechanisms(analysis, error)) &&
         (analysis->options->label_only || narrow_down(analysis, error));
}

static bool analyse(Analysis *analysis, GError **error) {
  bool deviates = false;
  if (!establish_baseline(analysis, &deviates, error))
    return false;
  if (deviates && !establish_references(analysis, error))
    return false;
  /* A tolerance applies to a binary file only once a reference has shown what it holds. */
  deviates =
      deviates && deviation_size(analysis, analysis->target, analysis->trials[SIDE_CANDIDATE]) != 0;
  if (!record_program(analysis, error) ||
      (deviates && !analysis->options->detect_only && !attribute(analysis, error)))
    return false;
  conclude(analysis, deviates);
  return true;
}

Explanation *explain(Engine *engine, Results *results, const ExplainOptions *options,
                     GError **error) {
  g_autoptr(GPtrArray) varying = g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref);
  for (unsigned repeats = REPEATS, round = 1;; round++) {
    guint known = varying->len;
    g_autoptr(Analysis) analysis = analysis_new(engine, results, options, repeats, varying);
    if (!analyse(analysis, error))
      return NULL;
    if (varying->len > known) {
      if (round < MAX_ROUNDS)
        continue;
      fail(error,
           "ever more outputs turn out to vary from run to run; leave them out with --ignore");
      return NULL;
    }
    if (analysis->inconsistent && !analysis->unfinished && repeats == REPEATS) {
      repeats = REPEATS_IN_DOUBT;
      continue;
    }
    Explanation explanation = {json_incref(analysis->ledger->records), analysis->program_record,
                               g_steal_pointer(&analysis->policy)};
    return g_memdup2(&explanation, sizeof explanation);
  }
}

void explanation_free(Explanation *explanation) {
  json_decref(explanation->records);
  g_free(explanation->policy);
  g_free(explanation);
}
