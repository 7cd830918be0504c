#include "compare/run_groups.h"

enum { MAX_LISTED = 1000 };

static void run_group_clear(gpointer group) {
  g_ptr_array_unref(((RunGroup *)group)->runs);
  json_decref(((RunGroup *)group)->set_aside);
}

GArray *run_groups_new(void) {
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(RunGroup));
  g_array_set_clear_func(groups, run_group_clear);
  return groups;
}

GPtrArray *run_groups_add(GArray *groups, RunsKind kind) {
  RunGroup group = {kind, g_ptr_array_new(), json_array()};
  g_array_append_val(groups, group);
  return group.runs;
}

const struct RunsKindName runs_kind_names[] = {[RUNS_OF_BASELINE] = {"baseline", NULL},
                                               [RUNS_AT_OTHER_ADDRESS] = {"baseline", "address"},
                                               [RUNS_OF_CANDIDATE] = {"candidate", NULL},
                                               [RUNS_OF_VARIANT] = {"variant", NULL},
                                               [RUNS_WITH_JUMPING_CLOCK] = {"baseline", "clock"},
                                               [RUNS_OF_MARKED_BASELINE] = {"baseline", "marks"},
                                               [RUNS_OF_MARKED_CANDIDATE] = {"candidate", "marks"}};

static int by_id(gconstpointer a, gconstpointer b) {
  g_autofree char *x = json_dumps(*(json_t *const *)a, JSON_COMPACT);
  g_autofree char *y = json_dumps(*(json_t *const *)b, JSON_COMPACT);
  return strverscmp(x, y);
}

/* Two numbers of one line have one id. */
void run_group_sort_list(RunGroup *group) {
  json_t *list = group->set_aside;
  g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(json_release);
  for (size_t i = 0; i < json_array_size(list); i++)
    g_ptr_array_add(entries, json_incref(json_array_get(list, i)));
  g_ptr_array_sort(entries, by_id);
  json_array_clear(list);
  for (guint i = 0; i < entries->len && json_array_size(list) < MAX_LISTED; i++)
    if (!i || !json_equal(entries->pdata[i], entries->pdata[i - 1]))
      json_array_append(list, entries->pdata[i]);
}
