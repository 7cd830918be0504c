/* Makes the folders of runs, and asks of them all that an analysis would. */
#pragma once

#include "compare/learning.h"
#include "fuzz.h"
#include "support/files.h"

/* A run that ended well and left `data` as its file `name`. NULL if the driver refuses it. */
static inline Observation *fuzz_run(const char *folder, const char *name, const void *data,
                                    size_t size) {
  static const char status[] = "{\"end\": \"exit\", \"code\": 0}";
  g_autofree char *status_path = g_build_filename(folder, "status.json", NULL);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname(path);
  g_assert_true(make_directory(parent, NULL));
  fuzz_write(status_path, status, strlen(status));
  fuzz_write(path, data, size);
  g_autoptr(GError) error = NULL;
  Observation *run = observation_open(folder, &error);
  fuzz_check(run != NULL, error);
  return run;
}

static inline void fuzz_compare(const Observation *a, const Observation *b) {
  g_autoptr(Comparator) comparator = comparator_new((Tolerance){0}, NULL, NULL);
  g_assert_true(comparator_same(comparator, b, b));
  const Reference references[] = {{.kind = REFERENCE_WIDE, .run = a},
                                  {.kind = REFERENCE_MPFR, .bits = 300, .run = b}};
  g_autoptr(json_t) description = comparator_describe(comparator, a, b, references, 2);
  g_assert_true(comparator_same(comparator, a, b) == !json_get_int(description, "deviating"));
  g_assert_true(comparator_same(comparator, a, b) !=
                comparator_distance(comparator, a, b).deviates);
  /* What learning decides must hold for the comparator that it leaves. */
  g_autoptr(GArray) groups = run_groups_new();
  GPtrArray *runs = run_groups_add(groups, RUNS_OF_BASELINE);
  g_ptr_array_add(runs, (gpointer)a);
  g_ptr_array_add(run_groups_add(groups, RUNS_OF_CANDIDATE), (gpointer)b);
  for (int repeats = 0; repeats < 2; repeats++) {
    bool deviates = comparator_learn(comparator, groups).deviates;
    g_assert_true(deviates != comparator_same(comparator, a, b));
    g_ptr_array_add(runs, (gpointer)b);
  }
}
