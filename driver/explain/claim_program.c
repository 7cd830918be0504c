/* The records on the whole program, and on its mechanisms. */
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

static json_t *sources_of(const Contrast *contrast, const bool *units) {
  json_t *files = json_array();
  for (unsigned i = 0; units && i < side_unit_count(contrast->sides[CANDIDATE]); i++)
    if (units[i])
      json_array_append_new(files,
                            json_text(contrast_short_path(contrast, contrast_source(contrast, i))));
  return files;
}

static json_t *undecided_in(const Contrast *contrast, const Attribution *attribution) {
  json_t *names = sources_of(contrast, attribution ? attribution->suspects->undecided : NULL);
  const Culprits *culprits = attribution ? attribution->culprits : NULL;
  for (guint i = 0; culprits && i < culprits->undecided->len; i++)
    json_array_append_new(
        names, json_text(((const Function *)culprits->undecided->pdata[i])->facts->name));
  return names;
}

static bool is_removable(const Attribution *attribution) {
  return attribution && attribution->broad->found && attribution->broad->off &&
         attribution_is_complete(attribution);
}

static json_t *context_of(const Contrast *contrast, const ExplainOptions *options,
                          const Attribution *attribution) {
  const Engine *engine = contrast->sides[CANDIDATE]->engine;
  const Observation *base = contrast->runs[BASELINE]->observation;
  PairResults pairs = attribution ? attribution->pairs->results : (PairResults){0};
  json_t *context = json_pack(
      "{ss so ss ss so so so s{sf sf sI} si sb sb}", "version", BMOA_VERSION, "directory",
      json_text(engine->build->root), "depth", depth_names[options->depth], "input",
      engine->input_digest, "compilers", compilers_of(contrast->sides[CANDIDATE]), "baseline",
      json_text(options->baseline), "baseline_compilers", compilers_of(contrast->sides[BASELINE]),
      "tolerance", "absolute", options->tolerance.absolute, "relative", options->tolerance.relative,
      "ulps", (json_int_t)options->tolerance.ulps, "baseline_exit_status",
      observation_status(base)->code, "has_values", observation_has_output(base, "*"),
      "shadows_cross_messages", false);
  json_object_update_new(
      context,
      json_pack("{so so sb so sb}", "files",
                sources_of(contrast, attribution ? attribution->suspects->needed : NULL),
                "mechanisms", mechanisms_to_json(attribution_supported(pairs)), "complete",
                !attribution || attribution_is_complete(attribution), "undecided",
                undecided_in(contrast, attribution), "removable", is_removable(attribution)));
  if (attribution && attribution->suspects->unmixable)
    json_object_set_new(context, "not_localized", json_text(attribution->suspects->unmixable));
  return context;
}

json_t *claim_program(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                      const Attribution *attribution, GError **error) {
  const Contrast *contrast = &baseline->contrast;
  BmoaMechanisms causes = attribution ? attribution_causes(attribution->pairs->results) : 0;
  Claim claim = {contrast->sides[BASELINE]->name,
                 "program",
                 attribution_label(causes, is_removable(attribution)),
                 contrast->runs[BASELINE],
                 contrast->runs[CANDIDATE],
                 true};
  json_t *record = ledger_add(ledger, &claim, error);
  g_autoptr(json_t) commands = commands_of(contrast->sides[CANDIDATE]);
  json_t *cited = record ? results_cite_json(ledger->results, "candidate", commands, error) : NULL;
  if (!cited)
    return NULL;
  record_set_evidence(record, "candidate_commands", cited);
  json_object_update_new(json_object_get(record, "context"),
                         context_of(contrast, options, attribution));
  if (ledger->references->failure)
    record_set_context(record, "no_reference", json_text(ledger->references->failure));
  if (!attribution || options->label_only)
    return record;
  json_t *counts = code_by_function(contrast->sides[CANDIDATE], attribution->suspects->needed,
                                    claim.base, claim.changed, error);
  record_set_evidence(record, "machine_code", counts);
  return counts ? record : NULL;
}

static bool claim_pair(Ledger *ledger, const Attribution *attribution, const MechanismPair *pair,
                       GError **error) {
  const char *name = mechanism_table[pair->mechanism].name;
  Role role = attribution_role(attribution->pairs->results, pair->mechanism);
  Claim claim = {"mechanism-local", "mechanism", role == ROLE_NONE ? "unknown" : name,
                 pair->without,     pair->with,  false};
  json_t *record = ledger_add(ledger, &claim, error);
  if (!record)
    return false;
  json_object_update_new(json_object_get(record, "context"),
                         json_pack("{ss ss ss ss?}", "tested", name, "direction",
                                   pair->added ? "added" : "removed", "role", role_name(role),
                                   "function",
                                   pair->function ? pair->function->facts->name : NULL));
  record_set_evidence(record, "pair", json_string(pair->screened ? "screen" : "builds"));
  record_set_evidence(record, "code", code_evidence_to_json(&pair->code));
  return true;
}

bool claim_pairs(Ledger *ledger, const Attribution *attribution, GError **error) {
  const Broad *broad = attribution->broad;
  FOR_EACH (const MechanismPair, pair, attribution->pairs->list)
    if (!claim_pair(ledger, attribution, pair, error))
      return false;
  return !broad->leftover || ledger_add(ledger,
                                        &(Claim){broad->contrast.sides[BASELINE]->name, "leftover",
                                                 "unknown", broad->leftover->runs[BASELINE],
                                                 broad->leftover->runs[CANDIDATE], false},
                                        error);
}
