/* The records on the whole program, and on its mechanisms. */
#include "compare/failure.h"
#include "explain/claims.h"
#include "explain/code.h"
#include "records/code.h"

static json_t *compilers_of(const Side *side) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  json_t *compilers = json_array();
  for (unsigned i = 0; i < side_unit_count(side); i++) {
    const Compiler *compiler = side->pieces[i].unit->compiler;
    if (g_hash_table_add(seen, (gpointer)compiler))
      json_array_append_new(compilers, compiler_to_json(compiler));
  }
  return compilers;
}

static json_t *commands_of(const Side *side) {
  json_t *commands = json_array();
  for (unsigned i = 0; i < side_unit_count(side); i++)
    json_array_append_new(commands, object_to_json(side->objects[i]));
  return commands;
}

static void add_name(json_t *names, const char *name) {
  g_autoptr(json_t) text = json_text(name);
  for (size_t i = 0; i < json_array_size(names); i++)
    if (json_equal(json_array_get(names, i), text))
      return;
  json_array_append(names, text);
}

static void add_sources(json_t *files, const Contrast *contrast, const bool *units) {
  for (unsigned i = 0; i < side_unit_count(contrast->sides[CANDIDATE]); i++)
    if (units[i])
      add_name(files, contrast_short_path(contrast, contrast_source(contrast, i)));
}

static void add_suspects(json_t *context, const Contrast *contrast, const Suspects *suspects) {
  add_sources(json_object_get(context, "files"), contrast, suspects->needed);
  add_sources(json_object_get(context, "undecided"), contrast, suspects->undecided);
  if (suspects->unmixable)
    json_object_set_new(context, "not_localized", json_text(suspects->unmixable));
}

static void add_divergence(json_t *context, const Contrast *middle, const Divergence *divergence) {
  json_object_set_new(context, "causes", causes_to_json(divergence->causes));
  if (divergence->unexplained)
    json_object_set_new(context, "unexplained", json_text(divergence->unexplained));
  FOR_EACH (const Origin, origin, divergence->origins)
    add_name(json_object_get(context, "files"),
             contrast_short_path(
                 middle, site_at(divergence->sites, diagnosis_site(&origin->diagnosis))->source));
}

static void add_findings(json_t *context, const Legs *legs) {
  FOR_EACH (const Leg, leg, legs->outer) {
    const Culprits *culprits = leg->attribution->culprits;
    const Remedy *flags = leg->attribution->flags;
    if (flags && flags->fails && !attribution_best_remedy(leg->attribution))
      json_object_set_new(context, "fix_fails", json_true());
    add_suspects(context, &leg->attribution->broad->contrast, leg->attribution->suspects);
    for (guint i = 0; culprits && i < culprits->undecided->len; i++)
      json_array_append_new(
          json_object_get(context, "undecided"),
          json_text(((const Function *)culprits->undecided->pdata[i])->facts->name));
  }
  if (legs->divergence)
    add_divergence(context, &legs->middle, legs->divergence);
  if (legs->middle_suspects)
    add_suspects(context, &legs->middle, legs->middle_suspects);
  if (legs->alike)
    json_object_set_new(context, "alike", mechanisms_to_json(legs->alike));
}

static bool is_removable(const Legs *legs) {
  FOR_EACH (const Leg, leg, legs ? legs->outer : NULL)
    if (leg->attribution->broad->found && leg->attribution->broad->off)
      return legs_are_complete(legs);
  return false;
}

/* Of the first leg's suspects. */
static json_t *machine_code_of(const Leg *leg, GError **error) {
  const Contrast *contrast = &leg->attribution->broad->contrast;
  return code_by_function(contrast->sides[CANDIDATE], leg->attribution->suspects->needed,
                          contrast->runs[BASELINE], contrast->runs[CANDIDATE], error);
}

static bool cite_commands(Ledger *ledger, json_t *record, const Contrast *contrast,
                          GError **error) {
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    if (contrast->sides[index]->strict)
      continue;
    g_autoptr(json_t) commands = commands_of(contrast->sides[index]);
    json_t *cited = results_cite_json(ledger->results, side_names[index], commands, error);
    if (!cited)
      return false;
    g_autofree char *key = g_strconcat(side_names[index], "_commands", NULL);
    record_set_evidence(record, key, cited);
  }
  return true;
}

static json_t *context_of(const Contrast *contrast, const ExplainOptions *options,
                          const Legs *legs) {
  const Engine *engine = contrast->sides[CANDIDATE]->engine;
  const Observation *base = contrast->runs[BASELINE]->observation;
  PairResults pairs = legs ? legs->pairs : (PairResults){0};
  json_t *context = json_pack(
      "{ss so ss ss so so so s{sf sf sI} si sb sb}", "version", BMOA_VERSION, "directory",
      json_text(engine->build->root), "depth", depth_names[options->depth], "input",
      engine->input_digest, "compilers", compilers_of(contrast->sides[CANDIDATE]), "baseline",
      json_text(options->baseline), "baseline_compilers", compilers_of(contrast->sides[BASELINE]),
      "tolerance", "absolute", options->tolerance.absolute, "relative", options->tolerance.relative,
      "ulps", (json_int_t)options->tolerance.ulps, "baseline_exit_status",
      observation_status(base)->code, "has_values", observation_has_number(base),
      "shadows_cross_messages", false);
  json_object_update_new(context, json_pack("{s[] so sb s[] sb}", "files", "mechanisms",
                                            mechanisms_to_json(attribution_supported(pairs)),
                                            "complete", legs_are_complete(legs), "undecided",
                                            "removable", is_removable(legs)));
  if (legs)
    add_findings(context, legs);
  return context;
}

static bool add_failure(Ledger *ledger, json_t *record, const Claim *claim, const Legs *legs,
                        GError **error) {
  const Observation *base = claim->base->observation;
  const Observation *changed = claim->changed->observation;
  const Leg *leg = legs ? array_start(legs->outer) : NULL;
  const Remedy *fix = leg ? attribution_best_remedy(leg->attribution) : NULL;
  bool ends_differ = comparator_ends_differ(ledger->comparator, base, changed);
  const Trial *cured = fix && ends_differ ? fix->pair->runs[CANDIDATE] : NULL;
  record_set_context(record, "goal", json_string(goal_names[comparator_goal(ledger->comparator)]));
  record_set_context(record, "failure",
                     ends_differ
                         ? failure_describe(base, changed, cured ? cured->observation : NULL)
                         : json_null());
  record_set_context(record, "changed_tests", failure_changed_tests(base, changed));
  json_t *cited = cured ? ledger_cite_trial(ledger, cured, error) : NULL;
  if (cited)
    record_set_evidence(record, "cured", cited);
  return cited || !cured;
}

json_t *claim_program(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                      const Legs *legs, GError **error) {
  const Contrast *contrast = &baseline->contrast;
  BmoaMechanisms causes = legs ? attribution_causes(legs->pairs) : 0;
  Claim claim = {contrast->sides[BASELINE]->name,
                 "program",
                 causes_label(legs && legs->divergence ? legs->divergence->causes : 0,
                              attribution_label(causes, is_removable(legs))),
                 contrast->runs[BASELINE],
                 contrast->runs[CANDIDATE],
                 true};
  json_t *record = ledger_add(ledger, &claim, error);
  if (!record || !cite_commands(ledger, record, contrast, error))
    return NULL;
  claim_sides(record, contrast, options);
  if (*baseline->restated)
    record_set_context(record, "restated", json_texts(baseline->restated));
  json_object_update_new(record_whole_context(record), context_of(contrast, options, legs));
  if (!add_failure(ledger, record, &claim, legs, error))
    return NULL;
  if (options->detect_only)
    record_set_context(record, "detect_only", json_true());
  if (ledger->references->failure)
    record_set_context(record, "no_reference", json_text(ledger->references->failure));
  if (!legs || !legs->outer->len || options->label_only)
    return record;
  json_t *counts = machine_code_of(array_start(legs->outer), error);
  record_set_evidence(record, "machine_code", counts);
  return counts ? record : NULL;
}

static bool claim_pair(Ledger *ledger, const Legs *legs, const MechanismPair *pair,
                       GError **error) {
  const char *name = mechanism_table[pair->mechanism].name;
  Role role = attribution_role(legs->pairs, pair->mechanism);
  Claim claim = {"mechanism-local", "mechanism", role == ROLE_NONE ? "unknown" : name,
                 pair->without,     pair->with,  false};
  json_t *record = ledger_add(ledger, &claim, error);
  if (!record)
    return false;
  json_object_update_new(record_whole_context(record),
                         json_pack("{ss ss ss ss?}", "tested", name, "direction",
                                   pair->added ? "added" : "removed", "role", role_name(role),
                                   "function",
                                   pair->function ? pair->function->facts->name : NULL));
  record_set_evidence(record, "pair", json_string(pair->screened ? "screen" : "builds"));
  record_set_evidence(record, "code", code_evidence_to_json(&pair->code));
  return true;
}

bool claim_pairs(Ledger *ledger, const Legs *legs, GError **error) {
  FOR_EACH (const Leg, leg, legs->outer)
    FOR_EACH (const MechanismPair, pair, leg->attribution->pairs->list)
      if (!claim_pair(ledger, legs, pair, error))
        return false;
  return true;
}
