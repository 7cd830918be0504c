/* The records on how the two sides are built and run, and on the legs between them. */
#include "explain/claims.h"

/* No switch reaches these, so the strict build has them too. */
static const char kept_by_strict[] =
    "^-(ffp-eval-method=|fsingle-precision-constant|cl-single-precision-constant|mlong-double-|"
    "mpc(32|64)|mfpmath=|fexcess-precision=|ffloat-store|fdefault-(real|double)-|freal-\\d+-real-|"
    "fno-protect-parens|finline-matmul-limit=|fexternal-blas)";

/* The flags of its units that match, each once. Of the `last_only` kind, one overrides another. */
static json_t *flags_of(const Side *side, const char *pattern, bool last_only) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
  for (unsigned i = 0; i < side_unit_count(side); i++) {
    char **flags = side->pieces[i].unit->flags;
    for (guint at = g_strv_length(flags); at-- > 0;)
      if (g_regex_match(regex, flags[at], 0, NULL)) {
        g_hash_table_add(found, flags[at]);
        at = last_only ? 0 : at;
      }
  }
  guint count = 0;
  g_autofree gpointer *sorted = g_hash_table_get_keys_as_array(found, &count);
  qsort((void *)sorted, count, sizeof *sorted, compare_texts);
  return json_texts((char **)sorted);
}

static json_t *side_to_json(const Side *side) {
  g_autofree char *processor = side_processor(side);
  return json_pack("{sb ss so so ss}", "strict", side->strict, "processor", processor,
                   "optimization", flags_of(side, "^-O", true), "target_flags",
                   flags_of(side, "^-m(?!llvm$)", false), "input", side->engine->input_digest);
}

void claim_sides(json_t *program, const Contrast *contrast, const ExplainOptions *options) {
  json_t *sides = json_object();
  for (SideIndex index = 0; index < SIDE_COUNT; index++)
    json_object_set_new(sides, side_names[index], side_to_json(contrast->sides[index]));
  record_set_context(program, "sides", sides);
  if (options->baseline_run)
    record_set_context(program, "baseline_run", json_text(options->baseline_run));
  if (options->baseline_build)
    record_set_context(program, "baseline_build", json_text(options->baseline_build));
  if (!contrast->sides[BASELINE]->strict && !options->baseline_run &&
      g_str_equal(contrast->runs[BASELINE]->linked->digest,
                  contrast->runs[CANDIDATE]->linked->digest))
    record_set_context(program, "same_program", json_true());
  if (contrast->sides[BASELINE]->strict)
    record_set_context(program, "kept_by_strict",
                       flags_of(contrast->sides[BASELINE], kept_by_strict, false));
}

static bool claim_leg(Ledger *ledger, const Legs *legs, SideIndex side, const char *subject,
                      const char *name, Trial *const *runs, GError **error) {
  Claim claim = claim_on(legs, side, subject, "unknown", runs);
  json_t *record = ledger_add(ledger, &claim, error);
  if (record && name)
    record_set_context(record, "leg", json_string(name));
  return record != NULL;
}

bool claim_legs(Ledger *ledger, const Legs *legs, GError **error) {
  FOR_EACH (const Leg, leg, legs->outer) {
    const Pair *leftover = leg->attribution->broad->leftover;
    if (leftover && !claim_leg(ledger, legs, leg->side, "leftover", NULL, leftover->runs, error))
      return false;
  }
  Trial *const *middle = legs->middle.runs;
  if (legs->middle_differs && !divergence_is_explained(legs->divergence) &&
      !claim_leg(ledger, legs, SIDE_COUNT, "leftover", "middle", middle, error))
    return false;
  /* A single leg is the program's own comparison. */
  if (!legs->ends[BASELINE].sides[BASELINE])
    return true;
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    if (!claim_leg(ledger, legs, side, "leg", side_names[side], legs->ends[side].runs, error))
      return false;
  return claim_leg(ledger, legs, SIDE_COUNT, "leg", "middle", middle, error);
}
