#include "cli/baseline_build.h"

#include "capture/paths.h"
#include "support/files.h"
#include "support/parallel.h"
#include "variants/compile.h"

/* A compiler call is only read, so it must not hide behind a shell without need. */
static GStrv words_of(const char *command, GError **error) {
  g_auto(GStrv) words = NULL;
  if (!g_shell_parse_argv(command, NULL, &words, error))
    return NULL;
  bool needs_shell = strpbrk(command, ";&|()<>`$*?[~\n") || strchr(words[0], '=');
  return g_strdupv(needs_shell ? (char *[]){"sh", "-c", (char *)command, NULL} : words);
}

Build *baseline_build_capture(const char *command, Store *store, gint64 *end, GError **error) {
  g_auto(GStrv) words = words_of(command, error);
  g_autofree char *captures = store_path(store, "capture", NULL);
  g_autofree char *state = g_build_filename(captures, "baseline", NULL);
  g_autofree char *marker = g_build_filename(state, "ended", NULL);
  g_autoptr(Build) build = words ? build_capture_one_of_two(words, state, error) : NULL;
  if (!build || !write_text(marker, "", error))
    return NULL;
  *end = path_change_time(marker);
  /* That clock is coarse, and what the next build writes must be later. */
  while (path_change_time(marker) == *end) {
    g_usleep(G_USEC_PER_SEC / 200);
    if (!write_text(marker, "", error))
      return NULL;
  }
  return g_steal_pointer(&build);
}

static const Product *counterpart_of(const Product *wanted, const Build *baseline, guint count) {
  const Product *namesake = NULL;
  for (guint i = 0; i < count; i++) {
    const Product *own = baseline->products->pdata[i];
    if (g_str_equal(own->path, wanted->path))
      return own;
    if (!namesake && own->kind == wanted->kind &&
        g_str_equal(strrchr(own->path, '/'), strrchr(wanted->path, '/')))
      namesake = own;
  }
  return namesake;
}

bool baseline_build_stand_in(Build *baseline, const Build *candidate, GError **error) {
  const Product *only = build_only_program(baseline);
  guint count = baseline->products->len;
  for (guint i = 0; i < candidate->products->len; i++) {
    const Product *wanted = candidate->products->pdata[i];
    const Product *own = counterpart_of(wanted, baseline, count);
    own = !own && wanted == build_only_program(candidate) ? only : own;
    if (!own && wanted->kind != PRODUCT_ARCHIVE)
      return fail(error,
                  "its build makes no counterpart of %s, so say with --baseline-run what to run",
                  wanted->path);
    if (own && wanted->kind != PRODUCT_ARCHIVE && !g_str_equal(own->path, wanted->path))
      build_add_copy(baseline, own, wanted->path);
  }
  return true;
}

typedef struct {
  Build *build;
  Store *store;
  gint64 end;
} Recovery;

static bool recover_unit(unsigned index, void *data, GError **error) {
  const Recovery *work = data;
  Unit *unit = work->build->units->pdata[index];
  if (unit->object && g_file_test(unit->object, G_FILE_TEST_EXISTS) &&
      path_change_time(unit->object) <= work->end)
    return true;
  g_clear_pointer(&unit->object, g_free);
  if (!compile_source(work->store, unit, NULL, error))
    return false;
  g_autofree char *input = compile_input_changed_after(work->store, unit, work->end);
  return !input || fail(error,
                        "the candidate's build has overwritten %s, which the baseline was compiled "
                        "from; give each build a folder of its own",
                        input);
}

bool baseline_build_recover(Build *baseline, Store *store, gint64 end, GError **error) {
  return parallel_for(baseline->units->len, recover_unit, &(Recovery){baseline, store, end}, error);
}
