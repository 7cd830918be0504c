#include "runs/surroundings.h"

#include "support/files.h"

#include <stdio.h>

/* These differ from one terminal or login to the next. Any other variable may steer a program. */
static bool is_incidental(const char *name) {
  static const char *const patterns[] = {
      "_",       "PWD",      "OLDPWD",      "SHLVL", "TERM",    "TERM_*",        "COLORTERM",
      "TMUX*",   "STY",      "WINDOW*",     "SSH_*", "DISPLAY", "XDG_SESSION_*", "DBUS_SESSION*",
      "GPG_TTY", "VSCODE_*", "*_TERMINAL_*"};
  for (size_t index = 0; index < G_N_ELEMENTS(patterns); index++)
    if (g_pattern_match_simple(patterns[index], name))
      return true;
  return false;
}

static void add_environment(GStrvBuilder *parts) {
  g_auto(GStrv) names = g_listenv();
  qsort((void *)names, g_strv_length(names), sizeof *names, compare_texts);
  for (char **name = names; *name; name++)
    if (!is_incidental(*name))
      g_strv_builder_add_many(parts, *name, g_getenv(*name), NULL);
}

/* The C library picks its math routines by the processor, and OpenMP its threads by the cores. */
static void add_processor(GStrvBuilder *parts) {
  char line[BUFSIZ];
  snprintf(line, sizeof line, "%u", g_get_num_processors());
  g_strv_builder_add(parts, line);
  FILE *file = fopen("/proc/cpuinfo", "re");
  if (!file)
    return;
  while (fgets(line, sizeof line, file) && *line != '\n')
    if (g_str_has_prefix(line, "flags") || g_str_has_prefix(line, "Features") ||
        g_str_has_prefix(line, "model name"))
      g_strv_builder_add(parts, line);
  fclose(file);
}

char *surroundings_digest(const RunSetup *setup, GError **error) {
  g_autofree char *input = setup->input ? digest_of_file(setup->input, error) : g_strdup("");
  if (!input)
    return NULL;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, setup->command, setup->root, input,
                          setup->launcher ? setup->launcher : "", NULL);
  add_environment(builder);
  add_processor(builder);
  g_auto(GStrv) parts = g_strv_builder_end(builder);
  return digest_of_texts(parts);
}

static bool is_result_folder(const char *path) {
  g_autofree char *marker = g_build_filename(path, ".bmoa", NULL);
  return g_file_test(marker, G_FILE_TEST_IS_REGULAR);
}

/* A result folder may hold the user's files too, and may even be the root. */
bool is_ours(const RunSetup *setup, const char *path) {
  static const char *const names[] = {"/.bmoa", "/cache", "/evidence", "/records.jsonl",
                                      "/restore.policy"};
  for (const char *part = path; part; part = strchr(part + 1, '/'))
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
      if (path_is_within(part, names[index])) {
        g_autofree char *folder = g_strdup_printf("%.*s/", (int)(part - path), path);
        if (is_result_folder(folder))
          return true;
      }
  return path_is_within(path, setup->scratch);
}

bool holds_ours(const RunSetup *setup, const char *path) {
  return path_is_within(setup->scratch, path) || is_result_folder(path);
}
