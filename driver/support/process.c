#include "support/process.h"

#include <signal.h>
#include <sys/prctl.h>

static void die_with_parent(gpointer unused G_GNUC_UNUSED) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool run_tool(char *const *argv, const char *directory, char **output, char **messages,
              GError **error) {
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int status = 0;
  if (!g_spawn_sync(directory, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, die_with_parent, NULL,
                    &out, &err, &status, error))
    return false;
  if (!g_spawn_check_wait_status(status, NULL)) {
    g_autofree char *command = shell_join(argv);
    return fail_as(error, ERROR_TOOL, "this command failed:\n  %s\n%s", command, g_strchomp(err));
  }
  if (output)
    *output = g_steal_pointer(&out);
  if (messages)
    *messages = g_steal_pointer(&err);
  return true;
}

char *shell_join(char *const *words) {
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=+,./:@%";
  GString *line = g_string_new(NULL);
  for (; *words; words++) {
    bool is_plain = **words && strspn(*words, plain) == strlen(*words);
    g_autofree char *word = is_plain ? g_strdup(*words) : g_shell_quote(*words);
    g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
  }
  return g_string_free(line, FALSE);
}
