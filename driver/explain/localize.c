/* Narrows the plan from whole files to functions, to each function's mechanisms, and to lines. */
#include "explain/catalog.h"
#include "explain/plan.h"
#include "explain/screen.h"
#include "support/progress.h"

/* With more functions than this, one screening build is cheaper than a real one for each step. */
enum { SCREEN_THRESHOLD = 16 };
/* Dozens of culprits have hundreds of lines, which few users want to wait for unasked. */
enum { LINE_BUDGET_SECONDS = 120 };

/* Replaces the analysis's plan if `fixed` and `choices` give the target. */
static bool refine(Analysis *analysis, const Plan *fixed, Plan *choices, bool *refined,
                   GError **error) {
  if (!plan_narrow(analysis, fixed, choices, refined, error))
    return false;
  if (*refined) {
    g_array_set_size(analysis->plan, 0);
    plan_add_all(analysis->plan, fixed);
    plan_add_all(analysis->plan, choices);
  }
  return true;
}

static bool learn_donors(Analysis *analysis, BmoaMechanisms front_end, GError **error) {
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    Subject *subject = &analysis->subjects[i];
    if (!(subject->present & front_end))
      continue;
    const json_t *donor =
        edit_facts(&subject->pieces[SIDE_CANDIDATE], subject->present & front_end, error);
    if (!donor)
      return false;
    catalog_add_donor(analysis->catalog, subject, donor);
  }
  return true;
}

/* Real builds look for what the screen missed, and go over its findings if they are few. */
static bool refine_by_screen(Analysis *analysis, const Plan *fixed, Plan *choices, bool *refined,
                             GError **error) {
  if (!screen_functions(analysis, fixed, choices, error))
    return false;
  g_autoptr(Plan) found = plan_new();
  g_autoptr(Plan) rest = plan_new();
  for (guint i = 0; i < choices->len; i++)
    plan_add(plan_at(choices, i)->screened ? found : rest, *plan_at(choices, i));
  g_autoptr(Plan) held = plan_new();
  plan_add_all(held, fixed);
  plan_add_all(held, found);
  bool suffices = false;
  if (!plan_restores(analysis, held, &suffices, error))
    return false;
  if (suffices)
    g_array_set_size(rest, 0);
  if (!refine(analysis, held, rest, refined, error))
    return false;
  if (!*refined || found->len > FEW_CULPRITS || analysis_out_of_time(analysis))
    return true;
  for (guint i = 0; i < found->len; i++)
    g_array_index(found, Toggle, i).screened = false;
  plan_add_all(found, rest);
  return refine(analysis, fixed, found, refined, error);
}

/* The front end's mechanisms in `spliced` go off in a function by giving it its other body. */
static bool try_functions(Analysis *analysis, BmoaMechanisms spliced, bool *refined,
                          GError **error) {
  BmoaMechanisms plugin = analysis->needed & mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  g_autoptr(Plan) fixed = plan_everywhere(analysis->needed & ~plugin & ~spliced);
  g_autoptr(Plan) choices = plan_new();
  const GPtrArray *functions = catalog_functions(analysis->catalog);
  for (guint i = 0; i < functions->len; i++) {
    const Function *function = functions->pdata[i];
    const BmoaMechanisms ways[] = {function->donor_facts ? spliced : 0, function->present & plugin};
    for (size_t way = 0; way < G_N_ELEMENTS(ways); way++)
      if (ways[way])
        plan_add(choices, (Toggle){SCOPE_FUNCTION, ways[way], .function = function});
  }
  return choices->len > SCREEN_THRESHOLD && !spliced && !analysis_is_across(analysis)
             ? refine_by_screen(analysis, fixed, choices, refined, error)
             : refine(analysis, fixed, choices, refined, error);
}

typedef void (*Divider)(const Toggle *toggle, Plan *parts);

/* Cuts the policy's function toggles into parts, and keeps the parts that are needed. */
static bool divide(Analysis *analysis, Divider divider, bool only_if_more, GError **error) {
  g_autoptr(Plan) fixed = plan_new();
  g_autoptr(Plan) choices = plan_new();
  for (guint i = 0; i < analysis->plan->len; i++) {
    const Toggle *toggle = plan_at(analysis->plan, i);
    if (toggle->function && (toggle->mechanisms & mechanisms_of_stage(BMOA_STAGE_PLUGIN)))
      divider(toggle, choices);
    else
      plan_add(fixed, *toggle);
  }
  bool refined = false;
  return (only_if_more && fixed->len + choices->len == analysis->plan->len) ||
         analysis_out_of_time(analysis) || refine(analysis, fixed, choices, &refined, error);
}

static void into_mechanisms(const Toggle *toggle, Plan *parts) {
  Toggle model = {SCOPE_FUNCTION, .function = toggle->function};
  g_autoptr(Plan) each = plan_of_each(model, toggle->mechanisms);
  plan_add_all(parts, each);
}

static bool has_line(const Plan *parts, const Toggle *line) {
  for (guint i = 0; i < parts->len; i++) {
    const Toggle *other = plan_at(parts, i);
    if (other->line == line->line && other->mechanisms == line->mechanisms &&
        strcmp(other->file, line->file) == 0)
      return true;
  }
  return false;
}

static void add_lines(const Toggle *toggle, const json_t *facts, Plan *parts) {
  const json_t *lines = json_object_get(facts, "lines");
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    Toggle part = {SCOPE_LINE,
                   toggle->mechanisms & mechanisms_from_json(json_object_get(line, "mechanisms")),
                   .function = toggle->function, .file = json_get_text(line, "file"),
                   .line = json_get_int(line, "line")};
    if (part.mechanisms && part.line > 0 && !has_line(parts, &part))
      plan_add(parts, part);
  }
}

static void into_lines(const Toggle *toggle, Plan *parts) {
  add_lines(toggle, toggle->function->facts, parts);
  add_lines(toggle, toggle->function->donor_facts, parts);
}

/* A search that was cut short leaves a longer plan than the one before it, and no better. */
static void keep_if_finished(Analysis *analysis, Plan **before) {
  Plan **loser = analysis->unfinished ? &analysis->plan : before;
  Plan *copy = g_array_copy(analysis->unfinished ? *before : analysis->plan);
  g_array_unref(*loser);
  *loser = copy;
}

bool find_functions(Analysis *analysis, GError **error) {
  progress_step("finding the functions");
  BmoaMechanisms front_end = analysis_is_across(analysis)
                                 ? 0
                                 : analysis->needed & mechanisms_of_stage(BMOA_STAGE_FRONT_END);
  bool refined = false;
  if (!learn_donors(analysis, front_end, error) ||
      !try_functions(analysis, front_end, &refined, error) ||
      (!refined && front_end && !try_functions(analysis, 0, &refined, error)))
    return false;
  if (!refined)
    return true;

  analysis->culprit_plan = g_array_copy(analysis->plan);
  if (analysis->plan->len > FEW_CULPRITS && analysis->options->bounds_lines)
    analysis->deadline = g_get_monotonic_time() + (gint64)LINE_BUDGET_SECONDS * G_USEC_PER_SEC;
  /* The mechanisms of many culprits cost as much as their lines, and tell less. */
  if (analysis->plan->len > FEW_CULPRITS)
    return true;
  progress_step("finding each function's mechanisms");
  if (!divide(analysis, into_mechanisms, true, error))
    return false;
  keep_if_finished(analysis, &analysis->culprit_plan);
  return true;
}

bool find_lines(Analysis *analysis, GError **error) {
  progress_step("finding the lines");
  g_autoptr(Plan) best = g_array_copy(analysis->plan);
  if (!divide(analysis, into_lines, false, error))
    return false;
  analysis->line_plan = g_array_copy(analysis->plan);
  keep_if_finished(analysis, &best);
  return true;
}
