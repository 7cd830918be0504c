#include "reduce/witness.h"

#include "support/files.h"

static bool spend(unsigned *tries) {
  if (!tries || *tries == 0)
    return !tries;
  --*tries;
  return true;
}

/* If one mechanism explains it, the reduction must keep to that one. Enablers say the least. */
static void narrow_switches(Witness *witness, const char *folder) {
  BmoaMechanisms all = witness->switches;
  for (int enablers = 0; enablers < 2 && (all & (all - 1)); enablers++)
    FOR_EACH_MECHANISM (mechanism, all) {
      witness->switches = BMOA_ONLY(mechanism);
      if (mechanism_table[mechanism].enabler == enablers &&
          witness_try(witness, folder, NULL, NULL))
        return;
    }
  witness->switches = all;
}

bool witness_establish(Witness *witness, const char *folder, unsigned *tries) {
  witness->hazards = ~0U;
  witness->keeps_results = true;
  bool shows = spend(tries) && witness_try(witness, folder, NULL, NULL);
  /* Only flags can make llc -O0 rewrite. */
  if (!shows && !witness->ways[GOOD].optimizes && !witness->ways[GOOD].strips) {
    witness->ways[GOOD].strips = true;
    witness->ways[BAD].strips = !witness->ways[BAD].optimizes;
    shows = spend(tries) && witness_try(witness, folder, NULL, NULL);
  }
  if (shows && !witness->has_twin)
    narrow_switches(witness, folder);
  return shows;
}

char *witness_keeping_only(const Witness *witness, BmoaMechanisms kept, const char *folder,
                           GError **error) {
  g_autofree char *policy = policy_against(policy_mechanisms() & ~kept, NULL, NULL);
  g_autofree char *path = g_build_filename(folder, "others.policy", NULL);
  return write_text(path, policy, error)
             ? witness_transform(witness, folder, witness->module,
                                 "bmoa-policy<others.policy>,bmoa-reduce<tidy>", error)
             : NULL;
}

/* So that only the culprit's mechanisms are left to make a difference. */
static bool switch_others_off(Witness *witness, const char *folder, GError **error) {
  char *module = witness_keeping_only(witness, witness->switches, folder, error);
  if (!module)
    return false;
  g_free(witness->module);
  witness->module = module;
  for (int way = 0; way < WAY_COUNT; way++)
    witness->ways[way].never_fuses = !(witness->switches & BMOA_ONLY(BMOA_CONTRACTION));
  return true;
}

static void keep_if_it_shows(const Witness *draft, const char *folder, Witness **witness) {
  g_autoptr(Witness) copy = *witness ? NULL : witness_copy(draft);
  if (copy && witness_establish(copy, folder, NULL))
    *witness = g_steal_pointer(&copy);
}

bool witness_of_call(const Subject *subject, const Setting *setting, const RealCall *call,
                     const char *folder, Witness **witness, GError **error) {
  g_autoptr(Witness) draft = witness_copy(&(Witness){
      .reader = setting->reader,
      .ways = {setting->good ? way_of_compiler(setting->good) : (Way){.tools = setting->bad},
               way_of_compiler(setting->bad)},
      .good_is_strict = !setting->good,
      .has_twin = setting->twin_lacks,
      .switches = subject_switches(subject),
      .call = call->text,
      .results = {call->good, call->bad}});
  draft->module = witness_transform(draft, folder, NULL, "bmoa-reduce<extract>", error);
  if (!draft->module)
    return false;
  if (!draft->has_twin)
    keep_if_it_shows(draft, folder, witness);
  if (*witness)
    return true;
  if (!switch_others_off(draft, folder, error))
    return false;
  if (draft->has_twin) {
    /* Mostly the two bodies differ as they are written. */
    Way optimized = draft->ways[BAD];
    draft->ways[BAD] = draft->ways[GOOD];
    draft->ways[GOOD].runs_twin = true;
    keep_if_it_shows(draft, folder, witness);
    draft->ways[GOOD] = draft->ways[BAD] = optimized;
    draft->ways[GOOD].runs_twin = true;
  } else {
    g_clear_pointer(&draft->results[BAD], g_free);
    if (setting->good)
      g_clear_pointer(&draft->results[GOOD], g_free);
  }
  keep_if_it_shows(draft, folder, witness);
  return true;
}
