#include "reduce/judge.h"

#include "reduce/calls.h"
#include "support/files.h"
#include "support/install.h"
#include "support/tree.h"

#include <math.h>

#define RULES_FILE "rules.json"
#define MODULE_FILE "candidate.ll"
#define TEST_FILE "test.ll" /* as the plugin names it */
#define VERDICTS "verdicts" /* has a file for each module that was tried */

/* What a module must pass. Its texts are borrowed. */
typedef struct {
  const char *check;               /* makes the test, and prints its dry run's call */
  const char *runs[BMOA_VARIANTS]; /* each prints a result; a control may be NULL */
  const char *results[WAY_COUNT];  /* or NULL */
  int keeps_results, hazards, tries;
} Rules;

typedef struct {
  char *results[BMOA_VARIANTS];
  char *call;
  unsigned hazards;
} Verdict;

static void verdict_clear(Verdict *verdict) {
  for (int i = 0; i < BMOA_VARIANTS; i++)
    g_free(verdict->results[i]);
  g_free(verdict->call);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

Witness *witness_copy(const Witness *witness) {
  Witness *copy = g_memdup2(witness, sizeof *witness);
  char **texts[] = {&copy->module,       &copy->call, &copy->results[GOOD],
                    &copy->results[BAD], &copy->test, &copy->test_call};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    *texts[i] = g_strdup(*texts[i]);
  return copy;
}

void witness_free(Witness *witness) {
  g_free(witness->module);
  g_free(witness->call);
  g_free(witness->results[GOOD]);
  g_free(witness->results[BAD]);
  g_free(witness->test);
  g_free(witness->test_call);
  g_free(witness);
}

static bool put(const char *folder, const char *name, const char *text, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return remove_tree(path, error) && write_draft(path, text, -1, 0666, error);
}

/* The sign of a NaN is unspecified. */
static bool are_equal(const char *a, const char *b) {
  return g_str_equal(a, b) || (isnan(g_ascii_strtod(a, NULL)) && isnan(g_ascii_strtod(b, NULL)));
}

static int kind_of(const char *result) {
  return fpclassify(g_ascii_strtod(result, NULL));
}

static bool run_variant(const Rules *rules, const char *folder, int variant, Verdict *verdict) {
  char **result = &verdict->results[variant];
  if (!run_shell(folder, result, NULL, "%s", rules->runs[variant]) || !*g_strchomp(*result))
    return false;
  const char *wanted = variant < WAY_COUNT ? rules->results[variant] : NULL;
  return !wanted ||
         (rules->keeps_results ? are_equal(wanted, *result) : kind_of(wanted) == kind_of(*result));
}

/* The dry run comes first, as it stops at a wild pointer or an endless loop. */
static bool judge(const Rules *rules, const char *folder, const char *module, Verdict *verdict) {
  if (!put(folder, MODULE_FILE, module, NULL) ||
      !run_shell(folder, &verdict->call, NULL, "%s", rules->check))
    return false;
  g_autoptr(json_t) call = json_loads(verdict->call, 0, NULL);
  verdict->hazards = json_get_int(call, "hazards");
  char *const *results = verdict->results;
  if (!call || (verdict->hazards & ~rules->hazards) || !run_variant(rules, folder, BAD, verdict) ||
      !run_variant(rules, folder, GOOD, verdict) || are_equal(results[GOOD], results[BAD]))
    return false;
  for (int control = BMOA_GOOD_CONTROL; control < BMOA_VARIANTS; control++)
    if (rules->runs[control] && !run_variant(rules, folder, control, verdict))
      return false;
  return !results[BMOA_BAD_CONTROL] ||
         are_equal(results[BMOA_BAD_CONTROL],
                   results[results[BMOA_GOOD_CONTROL] ? BMOA_GOOD_CONTROL : GOOD]);
}

static char *check_command(const Witness *witness, GError **error) {
  g_autofree char *runtime =
      install_runtime(witness->reader->compiler->processor, "libbmoa-dry.so", error);
  if (!runtime)
    return NULL;
  g_autofree char *opt = tools_opt(witness->reader, "bmoa-reduce<main>");
  g_autofree char *quoted = g_shell_quote(runtime);
  g_autofree char *lli =
      g_strdup_printf("%s -dlopen=%s%s check.bc", tools_program(witness->reader, "lli"), quoted,
                      *witness->reader->jitlink_flags ? " -dlopen=libmvec.so.1" : "");
  return witness->has_twin
             ? g_strdup_printf("%s " MODULE_FILE " -o check.bc && %s strict >/dev/null && %s", opt,
                               lli, lli)
             : g_strdup_printf("%s " MODULE_FILE " -o check.bc && %s", opt, lli);
}

static json_t *run_command(const Way *way, bool is_control) {
  Spelling spelling = {TEST_FILE, "test.o", is_control ? "bmoa-policy<control.policy>" : NULL,
                       NULL};
  g_autofree char *compile = way_compile_command(way, &spelling);
  g_autofree char *run = way_run_command(way, &spelling);
  g_autofree char *both = g_strconcat(compile, " && ", run, NULL);
  return json_string_nocheck(both);
}

/* Also writes the files that they need. */
static json_t *rules_of(const Witness *witness, const char *folder, const char *call,
                        unsigned tries, GError **error) {
  g_autofree char *policy = policy_against(witness->switches, NULL, NULL);
  g_autofree char *check = check_command(witness, error);
  if (!check || !put(folder, "control.policy", policy, error) ||
      !put(folder, CALL_FILE, call, error))
    return NULL;
  bool controls = !witness->has_twin;
  return json_pack(
      "{so s[o o o? o?] s[s? s?] sb si si}", "check", json_string_nocheck(check), "runs",
      run_command(&witness->ways[GOOD], false), run_command(&witness->ways[BAD], false),
      controls && !witness->good_is_strict ? run_command(&witness->ways[GOOD], true) : NULL,
      controls ? run_command(&witness->ways[BAD], true) : NULL, "results", witness->results[GOOD],
      witness->results[BAD], "keeps_results", witness->keeps_results, "hazards", witness->hazards,
      "tries", tries);
}

static Rules rules_from_json(const json_t *json) {
  Rules rules = {.check = json_get_text(json, "check"),
                 .keeps_results = json_is_true(json_object_get(json, "keeps_results")),
                 .hazards = json_get_int(json, "hazards"),
                 .tries = json_get_int(json, "tries")};
  for (int i = 0; i < BMOA_VARIANTS; i++)
    rules.runs[i] = json_string_value(json_array_get(json_object_get(json, "runs"), i));
  for (int i = 0; i < WAY_COUNT; i++)
    rules.results[i] = json_string_value(json_array_get(json_object_get(json, "results"), i));
  return rules;
}

static void replace(char **text, const char *with) {
  char *copy = g_strdup(with);
  g_free(*text);
  *text = copy;
}

bool witness_try(Witness *witness, const char *folder, const char *module, const char *call) {
  module = module ? module : witness->module;
  call = call ? call : witness->call;
  g_autoptr(json_t) json = rules_of(witness, folder, call, 0, NULL);
  Rules rules = rules_from_json(json);
  g_auto(Verdict) verdict = {0};
  g_autofree char *path = g_build_filename(folder, TEST_FILE, NULL);
  g_autofree char *test = NULL;
  if (!json || !judge(&rules, folder, module, &verdict) ||
      !g_file_get_contents(path, &test, NULL, NULL))
    return false;
  replace(&witness->module, module);
  replace(&witness->call, call);
  replace(&witness->results[GOOD], verdict.results[GOOD]);
  replace(&witness->results[BAD], verdict.results[BAD]);
  replace(&witness->test, test);
  replace(&witness->test_call, verdict.call);
  witness->hazards = verdict.hazards;
  return true;
}

char *witness_transform(const Witness *witness, const char *folder, const char *module,
                        const char *passes, GError **error) {
  g_autofree char *opt = tools_opt(witness->reader, passes);
  char *made = NULL;
  if (put(folder, CALL_FILE, witness->call, error) &&
      (!module || put(folder, MODULE_FILE, module, error)))
    run_shell(folder, &made, error, "%s -S <%s", opt, module ? MODULE_FILE : "pieces.bc");
  return made;
}

bool judge_prepare(const Witness *witness, const char *folder, unsigned tries, GError **error) {
  g_autoptr(json_t) rules = rules_of(witness, folder, witness->call, tries, error);
  g_autofree char *path = g_build_filename(folder, RULES_FILE, NULL);
  g_autofree char *verdicts = g_build_filename(folder, VERDICTS, NULL);
  return rules && remove_tree(verdicts, error) && make_directory(verdicts, error) &&
         write_json(path, rules, error);
}

unsigned judge_tries_used(const char *folder) {
  g_autofree char *verdicts = g_build_filename(folder, VERDICTS, NULL);
  g_auto(GStrv) names = folder_names(verdicts);
  return g_strv_length(names);
}

/* llvm-reduce asks about the same module again and again. */
bool judge_candidate(const char *folder, const char *path) {
  g_autofree char *rules_path = g_build_filename(folder, RULES_FILE, NULL);
  g_autoptr(json_t) json = read_json(rules_path, NULL);
  g_autofree char *module = NULL;
  if (!json || !g_file_get_contents(path, &module, NULL, NULL))
    return false;
  Rules rules = rules_from_json(json);
  g_autofree char *digest = digest_of_texts((char *[]){module + strcspn(module, "\n"), NULL});
  g_autofree char *verdicts = g_build_filename(folder, VERDICTS, NULL);
  g_autofree char *known_path = g_build_filename(verdicts, digest, NULL);
  g_autofree char *known = NULL;
  if (g_file_get_contents(known_path, &known, NULL, NULL))
    return *known;
  if (judge_tries_used(folder) >= (unsigned)rules.tries)
    return false;
  g_auto(Verdict) verdict = {0};
  bool shows = judge(&rules, folder, module, &verdict);
  return put(verdicts, digest, shows ? "shows the fault" : "", NULL) && shows;
}
