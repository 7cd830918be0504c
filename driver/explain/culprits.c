/* Records each culprit with a pair of its own: all culprits switched off, against all but it. */
#include "explain/evidence.h"
#include "explain/plan.h"
#include "explain/screen.h"
#include "support/parallel.h"
#include "support/progress.h"

typedef struct {
  const Plan *plan;         /* the one that it is part of */
  const Function *function; /* or else: */
  const Subject *subject;   /* a file that cannot be narrowed */
  BmoaMechanisms off;       /* what the plan switches off in it */
  BmoaMechanisms mechanisms;
  bool screened;
  bool separated; /* each of `mechanisms` has a pair that differs here */
  Trial *base, *changed;
  json_t *rewrites;
  GError *trail_error;
} Culprit;

typedef struct {
  Analysis *analysis;
  GArray *culprits;
} Lineup;

static void culprit_clear(gpointer data) {
  Culprit *culprit = data;
  g_clear_pointer(&culprit->base, trial_unref);
  g_clear_pointer(&culprit->changed, trial_unref);
  json_decref(culprit->rewrites);
  g_clear_error(&culprit->trail_error);
}

static void add_culprits(GArray *culprits, const Plan *plan) {
  for (guint i = 0; plan && i < plan->len; i++) {
    const Toggle *toggle = plan_at(plan, i);
    if (toggle->undecided || (!toggle->function && !toggle->subject))
      continue;
    Culprit *last = culprits->len ? &g_array_index(culprits, Culprit, culprits->len - 1) : NULL;
    if (last && toggle->function && last->function == toggle->function)
      last->off |= toggle->mechanisms;
    else
      g_array_append_vals(culprits,
                          &(Culprit){plan, toggle->function, toggle->subject, toggle->mechanisms,
                                     .screened = toggle->screened, .separated = true},
                          1);
  }
}

static Plan *plan_without(const Culprit *culprit) {
  Plan *plan = plan_new();
  for (guint i = 0; i < culprit->plan->len; i++) {
    const Toggle *toggle = plan_at(culprit->plan, i);
    if (toggle->function != culprit->function || toggle->subject != culprit->subject)
      plan_add(plan, *toggle);
  }
  return plan;
}

/* Of the supported mechanisms, those that change what this function alone does to the outputs. */
static bool add_own_mechanisms(const Analysis *analysis, Culprit *culprit, BmoaMechanisms possible,
                               GError **error) {
  FOR_EACH_MECHANISM (mechanism, possible & ~culprit->mechanisms) {
    g_autoptr(Plan) plan = plan_without(culprit);
    plan_add(plan, (Toggle){SCOPE_FUNCTION, BMOA_ONLY(mechanism), .function = culprit->function});
    g_autoptr(Trial) trial = plan_try(analysis, plan, SIDE_CANDIDATE, error);
    if (!trial)
      return false;
    if (!comparator_same(analysis->comparator, trial->observation, culprit->changed->observation))
      culprit->mechanisms |= BMOA_ONLY(mechanism);
  }
  return true;
}

static bool is_one_toggle_for_several(const Culprit *culprit) {
  for (guint i = 0; i < culprit->plan->len; i++) {
    const Toggle *toggle = plan_at(culprit->plan, i);
    if (toggle->function == culprit->function && __builtin_popcount(toggle->mechanisms) > 1)
      return true;
  }
  return false;
}

static bool find_own_mechanisms(const Lineup *lineup, Culprit *culprit, GError **error) {
  Analysis *analysis = lineup->analysis;
  BmoaMechanisms supported = attribution_supported(analysis->pairs);
  BmoaMechanisms plugin = mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  if (!culprit->function) {
    culprit->mechanisms = supported & culprit->subject->present;
    culprit->separated = lineup->culprits->len == 1;
    return true;
  }
  /* The pairs of the whole program are those of a sole culprit. */
  if (lineup->culprits->len == 1 && !analysis->unfinished) {
    BmoaMechanisms by_flag = culprit->function->subject->present & ~plugin;
    culprit->mechanisms = culprit->off | (supported & (culprit->function->present | by_flag));
    return true;
  }
  culprit->mechanisms = culprit->off;
  culprit->separated = !is_one_toggle_for_several(culprit);
  return lineup->culprits->len > FEW_CULPRITS || analysis_is_across(analysis) ||
         analysis_out_of_time(analysis) ||
         add_own_mechanisms(analysis, culprit, supported & culprit->function->present, error);
}

static bool find_own_pair(const Analysis *analysis, Culprit *culprit, GError **error) {
  g_autoptr(Plan) without = plan_without(culprit);
  culprit->changed = culprit->screened ? screen_try(analysis, culprit->function, error)
                                       : plan_try(analysis, without, SIDE_CANDIDATE, error);
  if (!culprit->changed)
    return false;
  if (culprit->screened)
    culprit->base = screen_try(analysis, NULL, error);
  else if (culprit->function && analysis_is_across(analysis))
    culprit->base = plan_target(analysis, without, error);
  else
    culprit->base = plan_try(analysis, culprit->plan, SIDE_CANDIDATE, error);
  return culprit->base != NULL;
}

static bool examine(unsigned index, void *data, GError **error) {
  const Lineup *lineup = data;
  const Analysis *analysis = lineup->analysis;
  Culprit *culprit = &g_array_index(lineup->culprits, Culprit, index);
  if (!find_own_pair(analysis, culprit, error) || !find_own_mechanisms(lineup, culprit, error))
    return false;
  /* The trail only corroborates, so the claim stands without it. */
  if (culprit->function && (analysis->line_plan || lineup->culprits->len <= FEW_CULPRITS))
    culprit->rewrites = rewrites_of(analysis, culprit->function, &culprit->trail_error);
  if (!culprit->rewrites)
    culprit->rewrites = json_array();
  return true;
}

static const json_t *line_of(const json_t *facts, const char *file, int number) {
  const json_t *lines = json_object_get(facts, "lines");
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    if (json_get_int(line, "line") == number && strcmp(json_get_text(line, "file"), file) == 0)
      return line;
  }
  return NULL;
}

static int by_value(gconstpointer a, gconstpointer b) {
  return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

static void add_rewritten_lines(GTree *numbers, const Function *function, const json_t *facts,
                                const json_t *other) {
  const json_t *lines = json_object_get(facts, "lines");
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    int number = json_get_int(line, "line");
    if (line == line_of(facts, function->file, number) &&
        g_strcmp0(json_get_text(line, "digest"),
                  json_get_text(line_of(other, function->file, number), "digest")) != 0)
      g_tree_insert(numbers, GINT_TO_POINTER(number), NULL);
  }
}

static gboolean append_number(gpointer number, gpointer value G_GNUC_UNUSED, gpointer array) {
  json_array_append_new(array, json_integer(GPOINTER_TO_INT(number)));
  return FALSE;
}

/* Those in the plan, and those that the front end's mechanisms make into other code. */
static json_t *lines_of(const Analysis *analysis, const Culprit *culprit) {
  const Function *function = culprit->function;
  json_t *lines = json_array();
  if (!function || !analysis->line_plan)
    return lines;
  g_autoptr(GTree) numbers = g_tree_new(by_value);
  for (guint i = 0; i < analysis->line_plan->len; i++) {
    const Toggle *toggle = plan_at(analysis->line_plan, i);
    if (toggle->scope == SCOPE_LINE && !toggle->undecided && (toggle->mechanisms & culprit->off) &&
        strcmp(toggle->file, function->file) == 0 &&
        (toggle->function == function || line_of(function->facts, toggle->file, toggle->line)))
      g_tree_insert(numbers, GINT_TO_POINTER(toggle->line), NULL);
  }
  if (culprit->off & mechanisms_of_stage(BMOA_STAGE_FRONT_END)) {
    add_rewritten_lines(numbers, function, function->facts, function->donor_facts);
    add_rewritten_lines(numbers, function, function->donor_facts, function->facts);
  }
  g_tree_foreach(numbers, append_number, lines);
  return lines;
}

static json_t *passes_of(const Culprit *culprit) {
  g_autoptr(json_t) seen = json_object();
  if (culprit->off & mechanisms_of_stage(BMOA_STAGE_FRONT_END))
    json_object_set_new(seen, "front end", json_true());
  for (size_t i = 0; i < json_array_size(culprit->rewrites); i++) {
    const json_t *rewrite = json_array_get(culprit->rewrites, i);
    if (json_get_text(rewrite, "after"))
      json_object_set_new(seen, json_get_text(rewrite, "pass"), json_true());
  }
  json_t *passes = json_array();
  for (void *at = json_object_iter(seen); at; at = json_object_iter_next(seen, at))
    json_array_append_new(passes, json_string(json_object_iter_key(at)));
  return passes;
}

static bool record_culprit(Analysis *analysis, const Culprit *culprit, GError **error) {
  /* Only a search that was cut short can have kept one whose pair does not differ. */
  if (comparator_same(analysis->comparator, culprit->base->observation,
                      culprit->changed->observation))
    return true;
  Claim claim = {
      analysis_is_across(analysis) ? "across-compiler" : "mechanism-local",
      "culprit",
      attribution_culprit_label(analysis->pairs, culprit->mechanisms, culprit->separated),
      culprit->base,
      culprit->changed,
      false};
  json_t *record = ledger_add(analysis->ledger, &claim, error);
  if (!record)
    return false;
  const Function *function = culprit->function;
  const char *path = function ? function->file : culprit->subject->path;
  json_object_update_new(
      json_object_get(record, "context"),
      json_pack("{ss? ss? so so si so so so so}", "function", function ? function->name : NULL,
                "symbol", function ? function->symbol : NULL, "file",
                json_text(analysis_short_path(analysis, path)), "path", json_text(path), "line",
                function ? function->line : 0, "lines", lines_of(analysis, culprit), "mechanisms",
                mechanisms_to_json(culprit->mechanisms), "instantiated_from",
                function ? instantiations_of(analysis, function) : json_array(), "source",
                function ? source_of(function) : json_array()));
  record_set_context(record, "separated", json_boolean(culprit->separated));
  if (culprit->trail_error)
    record_set_evidence(record, "no_trail", json_text(culprit->trail_error->message));
  record_set_evidence(record, "pair", json_string(culprit->screened ? "screen" : "builds"));
  record_set_evidence(
      record, "corroborating",
      json_pack("{so sO}", "passes", passes_of(culprit), "rewrites", culprit->rewrites));
  return recheck_pair(analysis, record, culprit->base, culprit->changed, error);
}

/* Files are named where the search found no function, or where a flag must still reach all. */
static bool needs_files(const Analysis *analysis) {
  return !analysis->culprit_plan || (plan_mechanisms(analysis->culprit_plan, SCOPE_EVERYWHERE) &
                                     ~BMOA_ONLY(BMOA_FLUSH_TO_ZERO));
}

bool record_culprits(Analysis *analysis, GError **error) {
  progress_step("judging each culprit");
  g_autoptr(GArray) culprits = g_array_new(FALSE, FALSE, sizeof(Culprit));
  g_array_set_clear_func(culprits, culprit_clear);
  add_culprits(culprits, analysis->culprit_plan);
  if (needs_files(analysis))
    add_culprits(culprits, analysis->file_plan);
  if (!parallel_for(culprits->len, examine, &(Lineup){analysis, culprits}, error))
    return false;
  for (guint i = 0; i < culprits->len; i++)
    if (!record_culprit(analysis, &g_array_index(culprits, Culprit, i), error))
      return false;
  return true;
}
