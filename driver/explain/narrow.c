#include "explain/narrow.h"

/* The search within one part. */
typedef struct {
  GPtrArray *parts; /* just that one */
  Plan *fixed;
  GArray *choices; /* of unsigned: those that touch the part */
  Search *search;
  const GPtrArray *questions; /* NULL once it has used up its probes */
  guint64 probes_left;
} Local;

static void local_clear(gpointer data) {
  Local *local = data;
  g_ptr_array_unref(local->parts);
  g_array_unref(local->fixed);
  g_array_unref(local->choices);
  search_free(local->search);
}

static guint64 probes_allowed(const Part *part, unsigned choices, Narrowing how) {
  guint64 for_one_need = 2 * (guint64)g_bit_storage(choices) + 2;
  return how.allowance ? MAX(how.allowance / MAX(part->instructions, 1), for_one_need) : G_MAXUINT;
}

static GArray *start_searches(const Prober *prober, const Plan *fixed, const Plan *choices,
                              Narrowing how) {
  GArray *locals = g_array_new(FALSE, FALSE, sizeof(Local));
  g_array_set_clear_func(locals, local_clear);
  g_autofree bool *likely = g_new(bool, choices->len + 1);
  for (guint p = 0; p < prober->parts->len; p++) {
    Part *part = prober->parts->pdata[p];
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(unsigned));
    bool has_guess = false;
    for (unsigned i = 0; i < choices->len; i++) {
      const Toggle *toggle = &g_array_index(choices, Toggle, i);
      if (!scope_is_touched_by(part->scope, toggle))
        continue;
      likely[own->len] = toggle->likely;
      has_guess |= toggle->likely;
      g_array_append_val(own, i);
    }
    if (own->len == 0 && part->scope)
      continue;
    Local local = {g_ptr_array_new(),
                   plan_within(fixed, part->scope),
                   g_array_ref(own),
                   search_new(own->len, has_guess ? likely : NULL, how.method),
                   NULL,
                   probes_allowed(part, own->len, how)};
    g_ptr_array_add(local.parts, part);
    if (has_guess && how.trusts_guess)
      search_answer(local.search, likely, 0);
    g_array_append_val(locals, local);
  }
  return locals;
}

static GArray *next_probes(GArray *locals, const Plan *choices) {
  GArray *probes = probes_new();
  FOR_EACH (Local, local, locals) {
    local->questions = search_questions(local->search);
    if (local->questions->len > local->probes_left)
      local->questions = NULL;
    for (guint q = 0; local->questions && q < local->questions->len; q++, local->probes_left--) {
      const bool *chosen = local->questions->pdata[q];
      Plan *plan = plan_join(local->fixed, NULL);
      for (guint i = 0; i < local->choices->len; i++)
        if (chosen[i])
          plan_add(plan,
                   g_array_index(choices, Toggle, g_array_index(local->choices, unsigned, i)));
      probes_add(probes, plan, local->parts);
    }
  }
  return probes;
}

static bool run_searches(Prober *prober, GArray *locals, const Plan *choices, bool *complete,
                         GError **error) {
  for (;;) {
    g_autoptr(GArray) probes = next_probes(locals, choices);
    *complete = probes->len == 0;
    if (*complete || deadline_has_passed(prober->deadline))
      return true;
    g_autoptr(GArray) effects = prober_measure(prober, probes, error);
    if (!effects)
      return false;
    guint next = 0;
    FOR_EACH (Local, local, locals)
      for (guint q = 0; local->questions && q < local->questions->len; q++)
        search_answer(local->search, local->questions->pdata[q],
                      g_array_index(effects, double, next++));
  }
}

static void need_clear(gpointer data) {
  Need *need = data;
  g_ptr_array_unref(need->parts);
  g_ptr_array_unref(need->entries);
  pair_unref(need->pair);
}

static void gather(Needs *needs, const GArray *locals, const Plan *choices) {
  g_autofree Need *all = g_new0(Need, choices->len);
  FOR_EACH (const Local, local, locals) {
    needs->restores &= search_restores(local->search);
    for (guint i = 0; i < local->choices->len; i++) {
      SwitchState state = search_state(local->search, i);
      Need *need = &all[g_array_index(local->choices, unsigned, i)];
      if (state == SWITCH_DROPPED)
        continue;
      need->undecided = (!need->parts || need->undecided) && state == SWITCH_UNDECIDED;
      need->parts = need->parts ? need->parts : g_ptr_array_new();
      need->entries = need->entries ? need->entries : g_ptr_array_new();
      Part *part = local->parts->pdata[0];
      g_ptr_array_add(need->parts, part);
      if (part->entry && state == SWITCH_NEEDED)
        g_ptr_array_add(need->entries, (gpointer)part->entry);
    }
  }
  for (guint i = 0; i < choices->len; i++) {
    all[i].toggle = g_array_index(choices, Toggle, i);
    if (all[i].parts)
      g_array_append_val(needs->list, all[i]);
  }
}

static int by_size(gconstpointer a, gconstpointer b) {
  return (int)(*(Part *const *)a)->instructions - (int)(*(Part *const *)b)->instructions;
}

static GPtrArray *parts_touched_by(const Prober *prober, const Toggle *toggle) {
  GPtrArray *parts = g_ptr_array_new();
  for (guint i = 0; i < prober->parts->len; i++)
    if (scope_is_touched_by(((const Part *)prober->parts->pdata[i])->scope, toggle))
      g_ptr_array_add(parts, prober->parts->pdata[i]);
  return parts;
}

/* A helper that one part needs may do the work of what another part chose. Each need is tried in
 * its smallest part first, and failing that in all that it touches. */
static bool find_pairs(Prober *prober, Needs *needs, const Plan *fixed, GError **error) {
  g_autoptr(GArray) probes = probes_new();
  g_autoptr(Plan) whole = needs_plan(needs, fixed, NULL);
  guint first_need = fixed ? fixed->len : 0;
  FOR_EACH (Need, need, needs->list) {
    g_ptr_array_sort(need->parts, by_size);
    g_ptr_array_set_size(need->parts, 1);
    g_autoptr(Plan) others = plan_join(whole, NULL);
    g_array_remove_index(others, first_need + probes->len);
    probes_add(probes, plan_within(others, ((const Part *)need->parts->pdata[0])->scope),
               need->parts);
  }
  g_autoptr(GPtrArray) pairs = prober_try_all(prober, probes, true, error);
  for (guint i = 0, p = 0; pairs && p < pairs->len; p++) {
    Need *need = &g_array_index(needs->list, Need, i++);
    need->pair = g_steal_pointer(&pairs->pdata[p]);
    if (!need->pair || need->pair->effect > 0)
      continue;
    g_autoptr(Plan) others = needs_plan(needs, fixed, need);
    pair_unref(need->pair);
    g_ptr_array_unref(need->parts);
    need->parts = parts_touched_by(prober, &need->toggle);
    need->pair = prober_try(prober, others, need->parts, error);
    if (!need->pair)
      return false;
    if (need->pair->effect == 0)
      g_array_remove_index(needs->list, --i);
  }
  return pairs != NULL;
}

/* What a search has decided keeps its claim past the deadline: those probes have been made. */
static bool pair_decided(Prober *prober, Needs *needs, const Plan *fixed, GError **error) {
  FOR_EACH (Need, need, needs->list) {
    if (need->undecided || need->pair)
      continue;
    g_autoptr(Plan) others = needs_plan(needs, fixed, need);
    need->pair = prober_try(prober, others, need->parts, error);
    if (!need->pair)
      return false;
    need->undecided = need->pair->effect == 0;
  }
  return true;
}

Needs *narrow(Prober *prober, const Plan *fixed, const Plan *choices, Narrowing how,
              GError **error) {
  g_autoptr(Needs) needs = g_new(Needs, 1);
  *needs = (Needs){true, true, g_array_new(FALSE, FALSE, sizeof(Need))};
  g_array_set_clear_func(needs->list, need_clear);
  g_autoptr(GArray) locals = start_searches(prober, fixed, choices, how);
  if (!run_searches(prober, locals, choices, &needs->complete, error))
    return NULL;
  gather(needs, locals, choices);
  bool wants_pairs = how.method == SEARCH_MINIMAL && (needs->restores || !needs->complete);
  if (wants_pairs && ((needs->complete && !find_pairs(prober, needs, fixed, error)) ||
                      !pair_decided(prober, needs, fixed, error)))
    return NULL;
  return g_steal_pointer(&needs);
}

void needs_free(Needs *needs) {
  if (needs)
    g_array_unref(needs->list);
  g_free(needs);
}

Plan *needs_plan(const Needs *needs, const Plan *fixed, const Need *except) {
  Plan *plan = plan_join(fixed, NULL);
  FOR_EACH (const Need, need, needs->list)
    if (need != except)
      plan_add(plan, need->toggle);
  return plan;
}
