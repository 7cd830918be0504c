#include "explain/broad.h"

#include "support/progress.h"
#include "switches/screen.h"

typedef struct {
  Broad *broad;
  const bool *units;
  bool screens;
  gint64 deadline;
  BmoaMechanisms in_links;
} Work;

static bool survey(const Work *work, BmoaMechanisms off, GError **error) {
  Broad *broad = work->broad;
  g_clear_pointer(&broad->screen, prober_free);
  g_clear_pointer(&broad->builds, prober_free);
  g_clear_pointer(&broad->catalog, catalog_free);
  broad->catalog = contrast_survey(&broad->contrast, work->units, off, error);
  if (!broad->catalog)
    return false;
  broad->builds = prober_of_builds(&broad->contrast, broad->catalog, work->deadline);
  broad->present = broad->catalog->present | work->in_links;
  return true;
}

static Pair *try_off(const Broad *broad, BmoaMechanisms off, GError **error) {
  g_autoptr(Plan) plan = plan_everywhere(off);
  return prober_try(broad->builds, plan, NULL, error);
}

/* A screen only saves time, so one that does not compile or link is no error. */
static bool open_screen(const Work *work, BmoaMechanisms off, bool *usable, GError **error) {
  Broad *broad = work->broad;
  g_autoptr(GError) problem = NULL;
  *usable = work->screens && screen_pays(&broad->contrast, broad->catalog) &&
            screen_open(&broad->contrast, broad->catalog,
                        &(ScreenRequest){off, work->deadline, NULL}, &broad->screen, &problem);
  if (!problem || error_is(problem, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&problem));
  return false;
}

/* Vectors change no result once reassociation is off, unless a library computes with them. */
static BmoaMechanisms guess_of(const Catalog *catalog) {
  BmoaMechanisms guess = catalog->rewrote & mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  return catalog->rewrote & BMOA_ONLY(BMOA_VECTOR_LIBRARY) ? guess
                                                           : guess & ~BMOA_ONLY(BMOA_VECTORIZATION);
}

/* With `by_flag` off, tries the guess and then all that a policy can switch. */
static bool fit_policy(const Work *work, BmoaMechanisms by_flag, GError **error) {
  Broad *broad = work->broad;
  const BmoaMechanisms sets[] = {guess_of(broad->catalog),
                                 broad->present & mechanisms_of_stage(BMOA_STAGE_PLUGIN)};
  g_clear_pointer(&broad->screen, prober_free);
  broad->found = false;
  for (size_t i = 0; i < G_N_ELEMENTS(sets) && !broad->found; i++) {
    broad->off = by_flag | sets[i];
    bool screened = false;
    if (sets[i] && !open_screen(work, broad->off, &screened, error))
      return false;
    /* The last word is a real build's. */
    bool needs_build = !broad->screen && (!screened || i == G_N_ELEMENTS(sets) - 1);
    g_autoptr(Pair) pair = needs_build ? try_off(broad, broad->off, error) : NULL;
    if (needs_build && !pair)
      return false;
    broad->found = broad->screen || (pair && pair->effect == 0);
  }
  return true;
}

/* An inline function may have come from the object of a unit that is no suspect. */
static bool fit_everything(Work *work, const bool *differing, GError **error) {
  Broad *broad = work->broad;
  g_autoptr(Pair) pair = try_off(broad, broad->present, error);
  if (pair && pair->effect > 0 && broad->present) {
    work->units = differing;
    g_clear_pointer(&pair, pair_unref);
    pair = survey(work, 0, error) ? try_off(broad, broad->present, error) : NULL;
  }
  if (!pair)
    return false;
  broad->off = broad->present;
  broad->found = pair->effect == 0;
  if (broad->found || !broad->present)
    return true;
  broad->leftover = pair_ref(pair);
  /* Against strict, whatever else switching changes is a part of the deviation too. */
  broad->found = broad->contrast.sides[BASELINE]->strict;
  if (broad->found)
    broad->contrast.runs[BASELINE] = pair->runs[CANDIDATE];
  return true;
}

static bool narrow_flags(const Work *work, GError **error) {
  Broad *broad = work->broad;
  g_autoptr(Plan) fixed = plan_everywhere(broad_by_policy(broad));
  g_autoptr(Plan) choices = plan_new();
  plan_add_each(choices, NULL, broad->off & ~broad_by_policy(broad), 0);
  broad->by_flag =
      narrow(broad->builds, fixed, choices, (Narrowing){.method = SEARCH_MINIMAL}, error);
  if (!broad->by_flag)
    return false;
  broad->complete = broad->by_flag->complete;
  g_autoptr(Plan) needed = needs_plan(broad->by_flag, fixed, NULL);
  broad->by_flag_off = prober_try(broad->builds, needed, NULL, error);
  if (!broad->by_flag_off)
    return false;
  BmoaMechanisms by_flag = plan_mechanisms_in(needed, NULL) & ~broad_by_policy(broad);
  return (!(by_flag & mechanisms_of_stage(BMOA_STAGE_FRONT_END)) || survey(work, by_flag, error)) &&
         ((broad->screen && broad->off == (by_flag | broad_by_policy(broad))) ||
          fit_policy(work, by_flag, error));
}

Broad *broad_find(const Contrast *contrast, const Suspects *suspects, bool screens, gint64 deadline,
                  GError **error) {
  progress_step("finding the mechanisms");
  g_autoptr(Broad) broad = g_new0(Broad, 1);
  broad->contrast = *contrast;
  broad->complete = !deadline_has_passed(deadline);
  g_autofree bool *none = g_new0(bool, suspects->unit_count);
  g_autofree bool *differing = units_that_differ(contrast);
  Work work = {broad, broad->complete ? suspects->needed : none, screens, deadline, 0};
  if (!contrast_link_mechanisms(contrast, &work.in_links, error) || !survey(&work, 0, error))
    return NULL;
  if (!broad->complete || suspects->unmixable)
    return g_steal_pointer(&broad);
  if (!fit_policy(&work, suspects_have_link(suspects) ? work.in_links : 0, error) ||
      (!broad->found && !fit_everything(&work, differing, error)))
    return NULL;
  bool needs_flags = broad->found && broad->off != broad_by_policy(broad);
  return !needs_flags || narrow_flags(&work, error) ? g_steal_pointer(&broad) : NULL;
}

void broad_free(Broad *broad) {
  needs_free(broad->by_flag);
  pair_unref(broad->by_flag_off);
  prober_free(broad->screen);
  prober_free(broad->builds);
  g_clear_pointer(&broad->catalog, catalog_free);
  pair_unref(broad->leftover);
  g_free(broad);
}
