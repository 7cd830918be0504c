/* Prints what the comparator makes of run folders, one line for each finding, so that observation
 * is tested without a whole analysis.
 *
 *   compare-runs [OPTION...] BASE [CHANGED [REFERENCE...]]
 *
 * With BASE alone it lists all values. A REFERENCE is mpfr:DIR, wide:DIR or stable:DIR. */
#include "compare/learning.h"
#include "support/files.h"

#include <stdio.h>

static Tolerance tolerance;
static GStrv only, ignore, repeats, changed_repeats, jumping;
static char *sites, *later;
static gboolean as_json, only_same;

static const GOptionEntry options[] = {
    {"absolute", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance.absolute, NULL, NULL},
    {"relative", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance.relative, NULL, NULL},
    {"ulps", 0, 0, G_OPTION_ARG_INT64, &tolerance.ulps, NULL, NULL},
    {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&only, NULL, NULL},
    {"ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&ignore, NULL, NULL},
    {"repeat", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&repeats, "another run of BASE", NULL},
    {"changed-repeat", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&changed_repeats, NULL, NULL},
    {"jumping", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&jumping, "BASE with that clock", NULL},
    {"sites", 0, 0, G_OPTION_ARG_STRING, (void *)&sites, "as JSON", NULL},
    {"later", 0, 0, G_OPTION_ARG_FILENAME, (void *)&later, "a variant to compare too", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "print the whole description", NULL},
    {"same", 0, 0, G_OPTION_ARG_NONE, &only_same, "only set the exit status", NULL},
    G_OPTION_ENTRY_NULL};

static GPtrArray *opened;

static void check(bool passed, const GError *error) {
  if (passed)
    return;
  g_printerr("error: %s\n", error->message);
  _Exit(STATUS_TROUBLE);
}

static const Observation *open_run(const char *folder) {
  GError *error = NULL;
  Observation *run = observation_open(folder, &error);
  check(run, error);
  g_ptr_array_add(opened, run);
  return run;
}

static void print_entries(const char *title, const json_t *entries, const char *const *keys) {
  size_t i;
  const json_t *entry;
  json_array_foreach (entries, i, entry) {
    printf("%s%s:", title, json_get_text(entry, "id"));
    for (const char *const *key = keys; *key; key++) {
      const json_t *value = json_object_get(entry, *key);
      g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
      if (text && !json_is_null(value))
        printf(" %s", json_is_string(value) ? json_string_value(value) : text);
    }
    printf("\n");
  }
}

static void print_description(const json_t *description) {
  static const char *const changes[] = {
      "type",      "strict_decimal", "candidate_decimal", "ulps", "mismatch", "outcome",
      "reference", "reason",         "sensitivity",       NULL};
  print_entries("", json_object_get(description, "equal_outputs"),
                (const char *[]){"type", "strict_decimal", NULL});
  print_entries("", json_object_get(description, "outputs"), changes);
  print_entries("tolerated ", json_object_get(description, "tolerated_outputs"), changes);
  print_entries("array ", json_object_get(description, "arrays"),
                (const char *[]){"elements", "deviating", "outcome", "strict_error",
                                 "candidate_error", NULL});
  printf("deviating %d, %s%s\n", (int)json_integer_value(json_object_get(description, "deviating")),
         json_get_text(description, "outcome"),
         json_is_true(json_object_get(description, "settled")) ? "" : ", unsettled");
}

static void add_group(GArray *groups, RunsKind kind, const Observation *first, char **others) {
  GPtrArray *runs = run_groups_add(groups, kind);
  g_ptr_array_add(runs, (gpointer)first);
  for (; others && *others; others++)
    g_ptr_array_add(runs, (gpointer)open_run(*others));
}

static void learn(Comparator *comparator, const Observation *base, const Observation *changed) {
  g_autoptr(GArray) groups = run_groups_new();
  add_group(groups, RUNS_OF_BASELINE, base, repeats);
  add_group(groups, RUNS_OF_CANDIDATE, changed, changed_repeats);
  if (jumping)
    add_group(groups, RUNS_WITH_JUMPING_CLOCK, base, jumping);
  Lesson lesson = comparator_learn(comparator, groups);
  if (lesson.deviates == comparator_same(comparator, base, changed))
    printf("comparator_learn says otherwise\n");
  for (guint i = 0; i < groups->len && !as_json; i++)
    print_entries("aside ", g_array_index(groups, RunGroup, i).set_aside,
                  (const char *[]){"reason", NULL});
}

/* Through JSON and back, as an audit gets it. */
static Comparator *make_comparator(const Observation *base, const Observation *changed,
                                   const Observation *reference, bool lists_equal) {
  g_autoptr(Comparator) comparator = comparator_new(tolerance, only, ignore);
  g_autoptr(json_t) known = json_loads(sites ? sites : "[]", 0, NULL);
  comparator_add_sites(comparator, known);
  if (lists_equal)
    comparator_list_equal(comparator);
  if (repeats)
    learn(comparator, base, changed);
  if (reference)
    comparator_learn_types(comparator, reference);
  g_autoptr(json_t) stored = comparator_to_json(comparator);
  GError *error = NULL;
  Comparator *restored = comparator_from_json(stored, &error);
  check(restored, error);
  return restored;
}

static Reference open_reference(const char *argument) {
  ReferenceKind kind = *argument == 'm'   ? REFERENCE_MPFR
                       : *argument == 'w' ? REFERENCE_WIDE
                                          : REFERENCE_STABLE;
  return (Reference){kind, 300, open_run(strchr(argument, ':') + 1), CHECK_NONE};
}

int main(int argc, char **argv) {
  g_autoptr(GOptionContext) context = g_option_context_new("BASE [CHANGED [REFERENCE...]]");
  g_option_context_add_main_entries(context, options, NULL);
  GError *error = NULL;
  bool parsed = g_option_context_parse(context, &argc, &argv, &error) &&
                (argc > 1 || fail(&error, "no run is named"));
  check(parsed, error);
  g_autoptr(GPtrArray) runs = opened =
      g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
  const Observation *base = open_run(argv[1]);
  const Observation *changed = argc > 2 ? open_run(argv[2]) : base;
  g_autofree Reference *references = g_new(Reference, argc);
  size_t count = 0;
  for (int i = 3; i < argc; i++)
    references[count++] = open_reference(argv[i]);
  g_autoptr(Comparator) comparator =
      make_comparator(base, changed, count ? references[count - 1].run : NULL, argc == 2);
  bool same = comparator_same(comparator, base, changed);
  if (later)
    printf("the later run %s\n",
           comparator_same(comparator, base, open_run(later)) ? "agrees" : "deviates");
  if (only_same)
    return same ? STATUS_SAME : STATUS_DIFFERENT;

  g_autoptr(json_t) description = comparator_describe(comparator, base, changed, references, count);
  if (as_json)
    json_dumpf(description, stdout, JSON_INDENT(1));
  else
    print_description(description);
  if (same != !json_integer_value(json_object_get(description, "deviating")))
    printf("comparator_same says otherwise\n");
  return 0;
}
