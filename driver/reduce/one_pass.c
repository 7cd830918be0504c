/* Narrows a witness to the one pass that `explain` has shown, or else to one that its trail names.
 * The pass counts only if the test's result is right without it, and changes with it. */
#include "records/pass.h"
#include "reduce/witness.h"

#define DUMP_HEADING "; *** IR Dump Before "
#define SELECTION "instruction selection"

typedef struct {
  const Witness *whole;
  const Tools *tools;
  const char *folder;
  unsigned *tries;
} Search;

static Witness *try_ways(const Search *search, const char *module, Way good, Way bad,
                         const char *pass) {
  g_autoptr(Witness) witness = witness_copy(search->whole);
  if (!search->whole->good_is_strict || good.optimizes)
    g_clear_pointer(&witness->results[GOOD], g_free);
  g_clear_pointer(&witness->results[BAD], g_free);
  g_free(witness->module);
  witness->module = g_strdup(module);
  witness->reader = search->tools;
  good.never_fuses = bad.never_fuses = search->whole->ways[BAD].never_fuses;
  /* Or a pass of opt could get the blame for what llc makes of its output. */
  good.strips = bad.strips = !bad.optimizes;
  witness->ways[GOOD] = good;
  witness->ways[BAD] = bad;
  witness->good_is_strict = !good.optimizes;
  witness->pass = g_intern_string(pass);
  return witness_establish(witness, search->folder, search->tries) ? g_steal_pointer(&witness)
                                                                   : NULL;
}

/* What opt prints of the whole witness's module with `options`. */
static char *ask_opt(const Search *search, const char *options) {
  g_autofree char *plain =
      witness_transform(search->whole, search->folder, search->whole->module, "verify", NULL);
  char *printed = NULL;
  if (plain)
    run_shell(search->folder, &printed, NULL, "%s -passes='%s'%s %s <candidate.ll 2>&1",
              tools_program(search->tools, "opt"), search->tools->pipeline,
              search->tools->opt_flags, options);
  return printed ? printed : g_strdup("");
}

/* How the pipeline spells the pass, with its parameters. LoopVectorize finds loop-vectorize. */
static char *spelling_of(const Search *search, const char *name) {
  g_autoptr(GString) pattern = g_string_new("(?i)(?<![^,(])");
  for (; *name; name++)
    if (g_ascii_isalnum(*name))
      g_string_append_printf(pattern, "-?%c", *name);
  g_string_append(pattern, "(<[^>]*>)?(?=[,)])");
  g_autofree char *pipeline = ask_opt(search, "-print-pipeline-passes -disable-output");
  g_autoptr(GRegex) regex = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, pipeline, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

static Witness *try_module(const Search *search, const char *module, const char *argument,
                           const char *spelling) {
  const char *choices[] = {argument, g_str_equal(argument, spelling) ? NULL : spelling};
  Witness *found = NULL;
  for (size_t i = 0; !found && i < G_N_ELEMENTS(choices) && choices[i]; i++) {
    Way with_pass = {search->tools, .passes = g_intern_string(choices[i])};
    found = try_ways(search, module, (Way){.tools = search->tools}, with_pass, argument);
  }
  return found;
}

/* On the front end's code, which reads best, and then on each module that the pass gets. */
static Witness *try_pipeline_pass(const Search *search, const char *name) {
  g_autofree char *spelling = spelling_of(search, name);
  if (!spelling)
    return NULL;
  g_autofree char *argument = g_strndup(spelling, strcspn(spelling, "<"));
  Witness *found = try_module(search, search->whole->module, argument, spelling);
  g_autofree char *options =
      g_strdup_printf("-print-before=%s -print-module-scope -disable-output", argument);
  g_autofree char *printed = found ? g_strdup("") : ask_opt(search, options);
  g_auto(GStrv) dumps = g_strsplit(printed, DUMP_HEADING, -1);
  g_autofree char *last = NULL;
  for (char **dump = dumps; !found && *search->tries && *dump && dump[1]; dump++) {
    Witness reader = {search->tools, .call = search->whole->call};
    g_autofree char *module = witness_transform(
        &reader, search->folder, dump[1] + strcspn(dump[1], "\n"), "bmoa-reduce<tidy>", NULL);
    if (!module || g_strcmp0(module, last) == 0)
      continue;
    found = try_module(search, module, argument, spelling);
    g_free(last);
    last = g_steal_pointer(&module);
  }
  return found;
}

/* llc can leave out any pass but instruction selection, for which `argument` is NULL. */
static Witness *try_back_end(const Search *search, const char *argument) {
  Way bad = {search->tools, .optimizes = true};
  Way good = {search->tools, .optimizes = argument, .skipped = g_intern_string(argument)};
  const char *pass = argument ? argument : SELECTION;
  Witness *found = try_ways(search, search->whole->module, good, bad, pass);
  g_autofree char *optimized = found ? NULL : ask_opt(search, "-S");
  return found ? found : try_ways(search, optimized, good, bad, pass);
}

static Witness *try_claim(const Search *search, const PassClaim *claim) {
  if (claim->stage == PASS_FRONT_END || !claim->argument ||
      !g_regex_match_simple("^[-a-z0-9]+$", claim->argument, G_REGEX_DOLLAR_ENDONLY, 0))
    return NULL;
  if (claim->stage == PASS_PIPELINE)
    return try_pipeline_pass(search, claim->argument);
  return try_back_end(search, g_str_equal(claim->name, SELECTION) ? NULL : claim->argument);
}

/* Without a claim, the back end gets the blame only where the optimizer leaves the result alone. */
static Witness *try_trail(const Search *search, const json_t *names) {
  Way optimizer = {search->tools, .passes = search->tools->pipeline};
  g_autoptr(Witness) in_optimizer =
      try_ways(search, search->whole->module, (Way){.tools = search->tools}, optimizer, NULL);
  Witness *found = in_optimizer ? NULL : try_back_end(search, NULL);
  if (found)
    found->pass = g_intern_string("the back end");
  for (size_t i = 0; in_optimizer && !found && i < json_array_size(names); i++)
    if (json_is_string(json_array_get(names, i)))
      found = try_pipeline_pass(search, json_string_value(json_array_get(names, i)));
  return found;
}

Witness *witness_of_one_pass(const Subject *subject, const Witness *whole,
                             const Tools *const *tools, const char *folder, unsigned *tries) {
  Search search = {whole, whole->ways[BAD].tools, folder, tries};
  PassClaim claim;
  if (whole->has_twin)
    return NULL;
  if (pass_claim_of(subject->records, subject->record, &claim)) {
    bool of_baseline = g_strcmp0(claim.side, side_names[BASELINE]) == 0;
    if (!whole->good_is_strict)
      search.tools = tools[of_baseline ? BASELINE : CANDIDATE];
    return try_claim(&search, &claim);
  }
  const json_t *trail = record_evidence(subject->record, "corroborating");
  return whole->good_is_strict ? try_trail(&search, json_object_get(trail, "passes")) : NULL;
}
