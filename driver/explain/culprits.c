#include "explain/culprits.h"

#include "explain/inlining.h"
#include "support/progress.h"

/* Each costs a compile of its file. */
enum { MAX_CONFIRMED = 3 };

static void culprit_clear(gpointer data) {
  Culprit *culprit = data;
  pair_unref(culprit->pair);
  g_ptr_array_unref(culprit->parts);
  g_ptr_array_unref(culprit->callers);
  g_array_unref(culprit->toggles);
}

static Culprits *culprits_new(const Broad *broad) {
  Culprits culprits = {g_array_new(FALSE, FALSE, sizeof(Culprit)),
                       plan_everywhere(broad->off & ~broad_by_policy(broad)), g_ptr_array_new(),
                       true, false};
  g_array_set_clear_func(culprits.list, culprit_clear);
  return g_memdup2(&culprits, sizeof culprits);
}

void culprits_free(Culprits *culprits) {
  g_array_unref(culprits->list);
  g_array_unref(culprits->rest);
  g_ptr_array_unref(culprits->undecided);
  g_free(culprits);
}

static void add_everywhere(Culprits *culprits, const Broad *broad) {
  Culprit all = {.prober = broad->builds,
                 .parts = g_ptr_array_ref(broad->builds->parts),
                 .callers = g_ptr_array_new(),
                 .toggles = plan_everywhere(broad_by_policy(broad))};
  g_array_append_val(culprits->list, all);
  culprits->has_files = true;
}

Culprits *culprits_everywhere(const Broad *broad) {
  Culprits *culprits = culprits_new(broad);
  add_everywhere(culprits, broad);
  return culprits;
}

static Culprit *culprit_for(Culprits *culprits, const Need *need, Prober *prober) {
  FOR_EACH (Culprit, culprit, culprits->list)
    if (culprit->function == need->toggle.function)
      return culprit;
  Culprit culprit = {need->toggle.function,        pair_ref(need->pair), prober,
                     g_ptr_array_ref(need->parts), g_ptr_array_new(),    .toggles = plan_new()};
  g_array_append_val(culprits->list, culprit);
  progress_finding("function %s", culprit.function->facts->name);
  return &g_array_index(culprits->list, Culprit, culprits->list->len - 1);
}

static int by_falling_effect(gconstpointer a, gconstpointer b) {
  const Pair *x = ((const Culprit *)a)->pair;
  const Pair *y = ((const Culprit *)b)->pair;
  return x && y ? (x->effect < y->effect) - (x->effect > y->effect) : !x - !y;
}

void culprit_add_callers(Culprit *culprit, const Need *need) {
  for (guint i = 0; i < need->entries->len; i++) {
    Function *entry = need->entries->pdata[i];
    if (entry != culprit->function && !g_ptr_array_find(culprit->callers, entry, NULL))
      g_ptr_array_add(culprit->callers, entry);
  }
}

static void add_needs(Culprits *culprits, const Needs *needs, Prober *prober) {
  culprits->complete &= needs->complete;
  FOR_EACH (const Need, need, needs->list) {
    if (need->undecided) {
      plan_add(culprits->rest, need->toggle);
      g_ptr_array_add(culprits->undecided, (gpointer)need->toggle.function);
      continue;
    }
    Culprit *culprit = culprit_for(culprits, need, prober);
    Culprit whole = {culprit->function,
                     pair_ref(culprit->pair),
                     prober,
                     g_ptr_array_ref(need->parts),
                     g_ptr_array_ref(culprit->callers),
                     plan_new(),
                     .spliced = culprit->spliced,
                     .grafted_with_inlined = culprit->grafted_with_inlined};
    plan_add(whole.toggles, need->toggle);
    culprit_add_callers(&whole, need);
    culprit_clear(culprit);
    *culprit = whole;
  }
  g_array_sort(culprits->list, by_falling_effect);
}

static Plan *function_toggles(const Broad *broad) {
  Plan *toggles = plan_new();
  for (guint i = 0; i < broad->catalog->functions->len; i++) {
    const Function *function = broad->catalog->functions->pdata[i];
    BmoaMechanisms off = (function->present | (broad->catalog->grafts ? function->graftable : 0)) &
                         broad_by_policy(broad);
    if (off)
      plan_add(toggles, (Toggle){function, off, .likely = function->rewrote & off});
  }
  return toggles;
}

/* A graft that does not assemble or link has shown nothing. */
static Needs *search_functions(Prober *prober, const Plan *fixed, const Plan *choices,
                               Narrowing how, GError **error) {
  g_autoptr(GError) problem = NULL;
  Needs *needs = narrow(prober, fixed, choices, how, &problem);
  if (!needs && prober->catalog->grafts && error_is(problem, ERROR_TOOL))
    return g_memdup2(&(Needs){false, true, g_array_new(FALSE, FALSE, sizeof(Need))}, sizeof(Needs));
  if (!needs)
    g_propagate_error(error, g_steal_pointer(&problem));
  return needs;
}

static bool graft_holds_inlined(const Catalog *catalog, const Function *function) {
  return catalog->grafts &&
         function->holds >=
             (catalog->grafts == GRAFTS_APART ? HOLDS_ALWAYS_INLINED : HOLDS_IF_INLINED);
}

/* A front-end mechanism goes off in one function by giving it the body that it has without. */
static bool find_spliced(Culprits *culprits, const Broad *broad, GError **error) {
  BmoaMechanisms front_end = broad->off & mechanisms_of_stage(BMOA_STAGE_FRONT_END);
  g_autoptr(Plan) fixed = plan_everywhere(broad->off & ~front_end);
  if (!inlining_choose_grafts(broad, fixed, error))
    return false;
  g_autoptr(Plan) choices = plan_new();
  for (guint i = 0; i < broad->catalog->functions->len; i++) {
    const Function *function = broad->catalog->functions->pdata[i];
    if (function->relaxed_facts || (broad->catalog->grafts && (function->graftable & front_end)))
      plan_add(choices, (Toggle){function, front_end, .likely = function->rewrote & front_end});
  }
  g_autoptr(Needs) needs =
      search_functions(broad->builds, fixed, choices, (Narrowing){.method = SEARCH_MINIMAL}, error);
  if (!needs)
    return false;
  culprits->complete &= needs->complete;
  culprits->has_files |= !needs->restores;
  FOR_EACH (const Need, need, needs->restores ? needs->list : NULL) {
    Culprit *culprit = need->undecided ? NULL : culprit_for(culprits, need, broad->builds);
    if (!culprit)
      continue;
    culprit->spliced = front_end;
    culprit->grafted_with_inlined = graft_holds_inlined(broad->catalog, culprit->function);
  }
  broad->catalog->grafts = GRAFTS_NONE;
  return true;
}

static bool find_switched(Culprits *culprits, const Broad *broad, GError **error) {
  Prober *prober = broad->screen ? broad->screen : broad->builds;
  g_autoptr(Plan) choices = function_toggles(broad);
  g_autoptr(Needs) needs =
      search_functions(prober, culprits->rest, choices,
                       (Narrowing){SEARCH_MINIMAL, .trusts_guess = broad->screen != NULL}, error);
  if (!needs)
    return false;
  if (needs->restores || !needs->complete)
    add_needs(culprits, needs, prober);
  else if (!broad->screen)
    add_everywhere(culprits, broad);
  FOR_EACH (Culprit, culprit, culprits->list)
    if (culprit->function && culprit->toggles->len)
      culprit->grafted_with_inlined |= graft_holds_inlined(broad->catalog, culprit->function);
  if (!needs->restores)
    return true;
  guint found = culprits->list->len;
  if (!inlining_control(culprits, broad, error))
    return false;
  if (found && !culprits->list->len) {
    g_array_unref(culprits->rest);
    culprits->rest = plan_everywhere(broad->off & ~broad_by_policy(broad));
    add_everywhere(culprits, broad);
  }
  return true;
}

/* Those of the front end's mechanisms. */
static Culprits *first_culprits(const Broad *broad, GError **error) {
  g_autoptr(Culprits) culprits = culprits_new(broad);
  culprits->has_files = broad->off & mechanisms_of_stage(BMOA_STAGE_BACK_END);
  return !(broad->off & mechanisms_of_stage(BMOA_STAGE_FRONT_END)) ||
                 find_spliced(culprits, broad, error)
             ? g_steal_pointer(&culprits)
             : NULL;
}

static bool leaves_some_to_files(const Culprits *culprits, const Broad *broad) {
  g_autoptr(Plan) plan = culprits_plan(culprits, NULL);
  return culprits->complete && ((plan_mechanisms_in(plan, NULL) & broad_by_policy(broad)) ||
                                culprits->rest->len > (broad->off != broad_by_policy(broad)));
}

Culprits *culprits_find(const Broad *broad, GError **error) {
  progress_step("finding the functions");
  g_autoptr(Culprits) culprits = first_culprits(broad, error);
  if (!culprits || !find_switched(culprits, broad, error))
    return NULL;
  if (!leaves_some_to_files(culprits, broad))
    return g_steal_pointer(&culprits);
  /* Grafts reach where annotations do not. */
  g_autoptr(Culprits) grafted = first_culprits(broad, error);
  if (!grafted || !inlining_choose_grafts(broad, grafted->rest, error) ||
      (broad->catalog->grafts && !find_switched(grafted, broad, error)))
    return NULL;
  if (broad->catalog->grafts && !leaves_some_to_files(grafted, broad))
    return g_steal_pointer(&grafted);
  broad->catalog->grafts = GRAFTS_NONE;
  return g_steal_pointer(&culprits);
}

static bool is_rewritten_with_others(const Function *function) {
  FOR_EACH (const Rewrite, rewrite, function->rewrites)
    if (rewrite->partners->len)
      return true;
  return false;
}

/* The functions that are not yet off whole. The likeliest misses are what inlining makes of one,
 * and the rest of one that is off in part. */
static Plan *toggles_left(const Broad *broad, const Plan *plan) {
  g_autoptr(Plan) all = function_toggles(broad);
  g_autoptr(Plan) by_trail = plan_new();
  g_autoptr(Plan) by_history = plan_new();
  bool has_history = false;
  FOR_EACH (Toggle, toggle, all) {
    bool is_off = false;
    FOR_EACH (const Toggle, known, plan)
      is_off |= known->function == toggle->function && !known->line.line &&
                known->mechanisms == toggle->mechanisms;
    if (is_off)
      continue;
    plan_add(by_trail, *toggle);
    toggle->likely =
        plan_mechanisms_in(plan, toggle->function) || is_rewritten_with_others(toggle->function);
    plan_add(by_history, *toggle);
    has_history |= toggle->likely;
  }
  return g_array_ref(has_history ? by_history : by_trail);
}

Plan *culprits_next_guess(const Culprits *culprits, const Broad *broad) {
  Plan *plan = culprits_plan(culprits, NULL);
  g_autoptr(Plan) left = toggles_left(broad, plan);
  FOR_EACH (const Toggle, toggle, left)
    if (toggle->likely)
      plan_add(plan, *toggle);
  return plan;
}

bool culprits_complete(Culprits *culprits, const Broad *broad, GError **error) {
  progress_step("finding what the screen has missed");
  g_autoptr(Plan) fixed = culprits_plan(culprits, NULL);
  g_autoptr(Plan) choices = toggles_left(broad, fixed);
  g_autoptr(Needs) needs =
      narrow(broad->builds, fixed, choices, (Narrowing){.method = SEARCH_MINIMAL}, error);
  if (needs && (needs->restores || !needs->complete))
    add_needs(culprits, needs, broad->builds);
  else if (needs)
    add_everywhere(culprits, broad);
  return needs != NULL;
}

static bool try_without_each(Culprits *culprits, const Broad *broad, bool keeps_pairs,
                             bool *dropped, GError **error) {
  for (guint i = culprits->list->len <= MAX_CONFIRMED ? culprits->list->len : 0; i-- > 0;) {
    Culprit *culprit = &g_array_index(culprits->list, Culprit, i);
    if (!culprit->pair || !culprit->pair->screened)
      continue;
    g_autoptr(Plan) others = culprits_plan(culprits, culprit);
    g_autoptr(Pair) pair = prober_try(broad->builds, others, NULL, error);
    if (!pair)
      return false;
    if (keeps_pairs) {
      pair_unref(culprit->pair);
      culprit->pair = pair_ref(pair);
    }
    *dropped |= pair->effect == 0;
    if (pair->effect == 0)
      g_array_remove_index(culprits->list, i);
  }
  return true;
}

bool culprits_drop_needless(Culprits *culprits, const Broad *broad, GError **error) {
  return try_without_each(culprits, broad, false, &(bool){false}, error);
}

bool culprits_confirm(Culprits *culprits, const Broad *broad, bool *dropped, GError **error) {
  return try_without_each(culprits, broad, true, dropped, error);
}

Plan *culprits_plan(const Culprits *culprits, const Culprit *except) {
  Plan *plan = plan_join(culprits->rest, NULL);
  FOR_EACH (const Culprit, culprit, culprits->list)
    if (culprit != except)
      g_array_append_vals(plan, culprit->toggles->data, culprit->toggles->len);
  return plan;
}

BmoaMechanisms culprit_rewrote(const Culprit *culprit) {
  return culprit->function ? culprit->function->rewrote : culprit->prober->catalog->rewrote;
}

unsigned culprit_size(const Culprit *culprit) {
  unsigned size = 0;
  for (guint i = 0; i < culprit->parts->len; i++)
    size += ((const Part *)culprit->parts->pdata[i])->instructions;
  return size;
}
