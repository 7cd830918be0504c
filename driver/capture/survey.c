#include "capture/survey.h"

#include "capture/binary.h"

#include <fts.h>
#include <sys/stat.h>

bool path_is_probe(const char *path) {
  return g_regex_match_simple("/CMakeFiles/(\\d+\\.\\d+[^/]*/"
                              "(CompilerId|CMakeDetermine)|CMakeScratch/|CMakeTmp/|_CMakeLTOTest|"
                              "FortranCInterface/|Find[A-Z]\\w*/)|"
                              "/meson-private/|/conftest\\d*(\\.\\w+)?$",
                              path, G_REGEX_RAW, 0);
}

static bool is_passed_over(const FTSENT *folder) {
  g_autofree char *tag = g_build_filename(folder->fts_path, "CACHEDIR.TAG", NULL);
  bool hidden = folder->fts_name[0] == '.' && !g_str_equal(folder->fts_name, ".libs");
  return folder->fts_level > 0 && (hidden || g_file_test(tag, G_FILE_TEST_EXISTS));
}

static void list_programs(const char *root, GHashTable *paths) {
  FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  for (FTSENT *entry; walk && (entry = fts_read(walk));) {
    if (entry->fts_info == FTS_D && is_passed_over(entry))
      fts_set(walk, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_F &&
             (entry->fts_statp->st_mode & S_IXUSR || strstr(entry->fts_name, ".so")))
      g_hash_table_add(paths, g_strdup(entry->fts_path));
  }
  if (walk)
    fts_close(walk);
}

static bool place(History *history, Survey *survey, const char *path, GError **error) {
  if (binary_kind(path) != BINARY_PROGRAM || path_is_probe(path))
    return true;
  const Step *step = NULL;
  if (!history_program_at(history, path, &step, error))
    return false;
  if (step && step_is_program(step))
    g_hash_table_insert(survey->programs, (char *)step->output, (void *)step);
  else
    g_ptr_array_add(survey->strangers, g_strdup(path));
  return true;
}

Survey *survey_tree(Recording *recording, GError **error) {
  g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  list_programs(recording->root, paths);
  const GPtrArray *steps = history_steps(recording->history);
  for (guint i = 0; i < steps->len; i++)
    if (step_is_program(steps->pdata[i]))
      g_hash_table_add(paths, g_strdup(((const Step *)steps->pdata[i])->output));

  g_autoptr(Survey) survey = g_new0(Survey, 1);
  survey->programs = g_hash_table_new(g_str_hash, g_str_equal);
  survey->strangers = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)strcmp);
  for (const GList *path = sorted; path; path = path->next)
    if (!place(recording->history, survey, path->data, error))
      return NULL;
  return g_steal_pointer(&survey);
}

const Step *survey_latest(const Survey *survey, const Step *step) {
  bool is_shared = step && step->kind == STEP_SHARED;
  const Step *latest = is_shared ? g_hash_table_lookup(survey->programs, step->output) : NULL;
  return latest ? latest : step;
}

void survey_free(Survey *survey) {
  g_hash_table_unref(survey->programs);
  g_ptr_array_unref(survey->strangers);
  g_free(survey);
}
