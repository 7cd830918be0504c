#include "explain/details.h"

#include "support/progress.h"

/* Of more than FEW_CULPRITS, at most this many get lines. */
enum { LINES_AMONG_MANY = 3 };
/* Searching a culprit's lines compiles it up to once for each. Such searches may compile this many
 * instructions, or the suspects this many times. */
enum { LINE_ALLOWANCE = 50000, LINE_ALLOWANCE_IN_BUILDS = 2 };

static gint64 line_allowance(const Catalog *catalog) {
  return MAX(LINE_ALLOWANCE, (gint64)LINE_ALLOWANCE_IN_BUILDS * catalog->instructions);
}

static BmoaMechanisms off_in(const Culprit *culprit) {
  return plan_mechanisms_in(culprit->toggles, culprit->function);
}

static BmoaMechanisms rewrote_on(const Function *function, Place line) {
  BmoaMechanisms mechanisms = 0;
  FOR_EACH (const Rewrite, rewrite, function->rewrites)
    mechanisms |= !rewrite->remark && place_equal(rewrite->place, line) ? rewrite->mechanisms : 0;
  return mechanisms;
}

static void into_mechanisms(const Culprit *culprit, Plan *choices) {
  plan_add_each(choices, culprit->function, off_in(culprit), culprit_rewrote(culprit));
}

/* The instances of a template share its lines, so the first one brings them. */
static bool has_line(const Plan *choices, const Toggle *line) {
  FOR_EACH (const Toggle, other, choices)
    if (other->function != line->function && place_equal(other->line, line->line) &&
        other->mechanisms == line->mechanisms)
      return true;
  return false;
}

static void into_lines(const Culprit *culprit, Plan *choices) {
  FOR_EACH (const LineFacts, line, culprit->function->facts->lines) {
    BmoaMechanisms off = off_in(culprit) & line->mechanisms;
    Toggle toggle = {culprit->function, off, line->place,
                     .likely = rewrote_on(culprit->function, line->place) & off};
    if (off && line->place.line > 0 && !has_line(choices, &toggle))
      plan_add(choices, toggle);
  }
}

/* The largest effects that fit the allowance. The first of a few is tried even if it may not fit,
 * since a single guilty line is found quickly. */
static GPtrArray *pick_for_lines(const Culprits *culprits, const Catalog *catalog) {
  GPtrArray *picked = g_ptr_array_new();
  bool are_few = culprits->list->len <= FEW_CULPRITS;
  gint64 left = line_allowance(catalog);
  FOR_EACH (Culprit, culprit, culprits->list) {
    if (!culprit->function || (!are_few && picked->len == LINES_AMONG_MANY))
      continue;
    gint64 cost = (gint64)culprit->function->facts->lines->len * culprit_size(culprit);
    if (cost <= left || (are_few && culprit == array_start(culprits->list)))
      g_ptr_array_add(picked, culprit);
    left -= cost <= left ? cost : 0;
  }
  return picked;
}

/* Without a rewrite in the trail, only its own pairs can tell a culprit's mechanism. */
static GPtrArray *pick_for_mechanisms(const Culprits *culprits, const GPtrArray *for_lines) {
  GPtrArray *picked = g_ptr_array_new();
  FOR_EACH (Culprit, culprit, culprits->list)
    if (culprits->list->len <= FEW_CULPRITS || !(culprit_rewrote(culprit) & off_in(culprit)) ||
        g_ptr_array_find((GPtrArray *)for_lines, culprit, NULL))
      g_ptr_array_add(picked, culprit);
  return picked;
}

static bool is_decided(const Needs *needs, const Culprit *culprit) {
  FOR_EACH (const Need, need, needs->list)
    if (need->undecided && need->toggle.function == culprit->function)
      return false;
  return needs->restores && needs->complete;
}

/* Replaces the toggles of `picked` by those of their pieces that are needed, where that is decided.
 */
static Needs *divide(Culprits *culprits, const GPtrArray *picked,
                     void (*cut)(const Culprit *, Plan *), Narrowing how, GError **error) {
  g_autoptr(Plan) fixed = plan_join(culprits->rest, NULL);
  g_autoptr(Plan) choices = plan_new();
  FOR_EACH (const Culprit, culprit, culprits->list) {
    if (g_ptr_array_find((GPtrArray *)picked, culprit, NULL))
      cut(culprit, choices);
    else
      g_array_append_vals(fixed, culprit->toggles->data, culprit->toggles->len);
  }
  Needs *needs = narrow(((Culprit *)picked->pdata[0])->prober, fixed, choices, how, error);
  culprits->complete &= !needs || needs->complete;
  for (guint i = 0; needs && i < picked->len; i++) {
    Culprit *culprit = picked->pdata[i];
    if (!is_decided(needs, culprit))
      continue;
    g_array_set_size(culprit->toggles, 0);
    FOR_EACH (const Need, need, needs->list)
      if (need->toggle.function == culprit->function)
        plan_add(culprit->toggles, need->toggle);
  }
  return needs;
}

static bool find_mechanisms(Culprits *culprits, const Broad *broad, const GPtrArray *picked,
                            MechanismPairs *pairs, GError **error) {
  progress_step("finding each culprit's mechanisms");
  g_autoptr(Needs) needs =
      divide(culprits, picked, into_mechanisms, (Narrowing){.method = SEARCH_MINIMAL}, error);
  if (!needs || !needs->restores || !needs->complete)
    return needs != NULL;
  for (guint i = 0; i < picked->len; i++)
    ((Culprit *)picked->pdata[i])->separated = true;
  g_autoptr(Plan) plan = culprits_plan(culprits, NULL);
  Prober *prober = ((Culprit *)picked->pdata[0])->prober;
  FOR_EACH (const Need, need, needs->list) {
    if (!need->pair || (attribution_supported(pairs->results) & need->toggle.mechanisms))
      continue;
    g_autoptr(Pair) without = prober_try(prober, plan, need->parts, error);
    if (!without || !pairs_add(pairs, broad, &need->toggle, true, without, need->pair, error))
      return false;
  }
  return true;
}

static bool find_lines(Culprits *culprits, const Broad *broad, const GPtrArray *picked,
                       GError **error) {
  progress_step("finding the lines");
  bool is_screen = ((Culprit *)picked->pdata[0])->prober == broad->screen;
  Narrowing how = {is_screen ? SEARCH_QUICK : SEARCH_MINIMAL,
                   .allowance = broad->screen ? (guint64)line_allowance(broad->catalog) : 0};
  g_autoptr(Needs) needs = divide(culprits, picked, into_lines, how, error);
  for (guint i = 0; needs && i < picked->len; i++)
    ((Culprit *)picked->pdata[i])->lines_searched = is_decided(needs, picked->pdata[i]);
  return needs != NULL;
}

/* Keeps those that `prober` can still narrow. */
static void keep_open(GPtrArray *picked, const Prober *prober, bool for_lines) {
  for (guint i = picked->len; i-- > 0;) {
    const Culprit *culprit = picked->pdata[i];
    if (culprit->prober != prober || !off_in(culprit) ||
        (for_lines ? culprit->lines_searched : culprit->separated))
      g_ptr_array_remove_index(picked, i);
  }
}

bool details_find(Culprits *culprits, const Broad *broad, const Prober *prober, bool with_lines,
                  MechanismPairs *pairs, GError **error) {
  g_autoptr(GPtrArray) for_lines =
      with_lines ? pick_for_lines(culprits, broad->catalog) : g_ptr_array_new();
  g_autoptr(GPtrArray) for_mechanisms = pick_for_mechanisms(culprits, for_lines);
  keep_open(for_mechanisms, prober, false);
  if (for_mechanisms->len && !find_mechanisms(culprits, broad, for_mechanisms, pairs, error))
    return false;
  keep_open(for_lines, prober, true);
  return !for_lines->len || find_lines(culprits, broad, for_lines, error);
}
