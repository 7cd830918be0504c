#include "passes/steps.h"

static const char *interned(const json_t *entry, const char *key) {
  const char *text = json_get_text(entry, key);
  return text && *text ? g_intern_string(text) : NULL;
}

GArray *steps_read(const char *path, GError **error) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error))
    return NULL;
  g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
  for (char *rest = text; rest && *rest;) {
    g_autoptr(json_t) entry = json_loads(strsep(&rest, "\n"), 0, NULL);
    Step step = {interned(entry, "id"),
                 pass_stage_named(json_get_text(entry, "stage")),
                 interned(entry, "pass"),
                 interned(entry, "argument"),
                 interned(entry, "symbol"),
                 json_is_true(json_object_get(entry, "rewrites")),
                 json_is_true(json_object_get(entry, "resizes"))};
    if (!step.id || step.stage == PASS_STAGES) {
      fail(error, "%s is no list of steps from this version's plugin", path);
      return NULL;
    }
    g_array_append_val(steps, step);
  }
  return g_steal_pointer(&steps);
}
