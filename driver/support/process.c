#include "support/process.h"

#include <signal.h>
#include <sys/prctl.h>

#define TOOL_FAILED "this command failed:\n  "

static void die_with_parent(gpointer unused G_GNUC_UNUSED) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void ended_clear(Ended *ended) {
  g_free(ended->output);
  g_free(ended->messages);
}

bool run_program(char **environment, char *const *argv, const char *directory, Ended *ended,
                 GError **error) {
  return g_spawn_sync(directory, (char **)argv, environment, G_SPAWN_SEARCH_PATH, die_with_parent,
                      NULL, &ended->output, &ended->messages, &ended->status, error);
}

bool run_tool(char *const *argv, const char *directory, char **output, char **messages,
              GError **error) {
  return run_tool_in(NULL, argv, directory, output, messages, error);
}

bool run_tool_in(char **environment, char *const *argv, const char *directory, char **output,
                 char **messages, GError **error) {
  g_auto(Ended) ended = {0};
  if (!run_program(environment, argv, directory, &ended, error))
    return false;
  if (!g_spawn_check_wait_status(ended.status, NULL)) {
    g_autofree char *command = shell_join(argv);
    return fail_as(error, ERROR_TOOL, TOOL_FAILED "%s\n%s", command, g_strchomp(ended.messages));
  }
  if (output)
    *output = g_steal_pointer(&ended.output);
  if (messages)
    *messages = g_steal_pointer(&ended.messages);
  return true;
}

char *tool_complaint(const char *message) {
  enum { SHOWN_LINES = 2 };
  const char *command = strstr(message, TOOL_FAILED);
  const char *said = command ? strchr(command + strlen(TOOL_FAILED), '\n') : NULL;
  g_auto(GStrv) lines = g_strsplit(said && said[1] ? said + 1 : message, "\n", SHOWN_LINES + 1);
  if (g_strv_length(lines) > SHOWN_LINES)
    g_clear_pointer(&lines[SHOWN_LINES], g_free);
  return g_strjoinv(" ", lines);
}

static bool is_plain(const char *word) {
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=+,./:@%";
  const char *at = word;
  while (*at && (strchr(plain, *at) || (guchar)*at > SCHAR_MAX))
    at++;
  return *word && !*at;
}

static void append_quoted(GString *line, const char *word) {
  g_autofree char *quoted = is_plain(word) ? g_strdup(word) : g_shell_quote(word);
  g_string_append(line, quoted);
}

static void append_as_text(GString *line, const char *word) {
  for (const char *bad = NULL; !g_utf8_validate(word, -1, &bad); word = bad + 1) {
    g_autofree char *valid = g_strndup(word, bad - word);
    if (*valid)
      append_quoted(line, valid);
    g_string_append_printf(line, "\"$(printf '\\%o')\"", (guchar)*bad);
  }
  append_quoted(line, word);
}

static char *join_with(char *const *words, void (*append)(GString *line, const char *word)) {
  GString *line = g_string_new(NULL);
  for (; *words; words++) {
    g_string_append(line, line->len ? " " : "");
    append(line, *words);
  }
  return g_string_free(line, FALSE);
}

char *shell_join(char *const *words) {
  return join_with(words, append_quoted);
}

char *shell_join_as_text(char *const *words) {
  return join_with(words, append_as_text);
}
