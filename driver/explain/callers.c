#include "explain/callers.h"

#include "support/progress.h"
#include "switches/screen.h"

/* Each costs two compiles of the suspects. */
enum { MAX_TRIED_HELPERS = 2 };

static GPtrArray *all_callers(const Catalog *catalog, const Function *helper) {
  GPtrArray *callers = g_ptr_array_new();
  for (guint i = 0; i < catalog->functions->len; i++) {
    Function *function = catalog->functions->pdata[i];
    if (function != helper && g_ptr_array_find(function->callees, helper, NULL))
      g_ptr_array_add(callers, function);
  }
  return callers;
}

/* In a screen, each caller has a copy of the helper that can be switched by itself. */
static bool try_callers(const Culprits *culprits, Culprit *helper, const Broad *broad,
                        GError **error) {
  progress_step("finding the callers");
  g_autoptr(Prober) screen = NULL;
  ScreenRequest request = {broad->off, broad->builds->deadline, helper->function};
  if (!screen_open(&broad->contrast, broad->catalog, &request, &screen, error))
    return false;
  g_autoptr(Plan) others = culprits_plan(culprits, helper);
  g_autoptr(Needs) needs =
      screen ? narrow(screen, others, helper->toggles, (Narrowing){.method = SEARCH_SINGLES}, error)
             : NULL;
  FOR_EACH (const Need, need, needs && needs->complete ? needs->list : NULL)
    culprit_add_callers(helper, need);
  return needs || !screen;
}

bool callers_find(Culprits *culprits, const Broad *broad, GError **error) {
  unsigned tried = 0;
  FOR_EACH (Culprit, culprit, culprits->list) {
    if (!culprit->function || !culprit->function->facts->helper || culprit->callers->len)
      continue;
    g_autoptr(GPtrArray) callers = all_callers(broad->catalog, culprit->function);
    Function *sole = callers->len == 1 ? callers->pdata[0] : NULL;
    if (sole && !culprit->function->facts->escapes && !g_str_equal(sole->facts->name, "main"))
      g_ptr_array_add(culprit->callers, sole);
    g_autoptr(GError) problem = NULL;
    if (callers->len > 1 && !broad->screen && culprit->toggles->len &&
        screen_is_possible(&broad->contrast, broad->catalog) && tried++ < MAX_TRIED_HELPERS &&
        !try_callers(culprits, culprit, broad, &problem) && !error_is(problem, ERROR_TOOL)) {
      g_propagate_error(error, g_steal_pointer(&problem));
      return false;
    }
  }
  return true;
}
