#include "runs/orders.h"

#include "abi/abi.h"
#include "runs/protocol.h"
#include "support/files.h"
#include "support/process.h"
#include "support/tree.h"

#include <sys/stat.h>
#include <unistd.h>

/* Without a shell in between, a crash is a signal and not exit status 139 with a message. */
static char *without_shell(const char *command) {
  g_auto(GStrv) words = NULL;
  if (strpbrk(command, ";&|()`\n") || !g_shell_parse_argv(command, NULL, &words, NULL))
    return g_strdup(command);
  g_autofree char *program =
      strchr(words[0], '/') ? g_strdup(words[0]) : g_find_program_in_path(words[0]);
  return g_strconcat(program && !strchr(words[0], '=') ? "exec " : "", command, NULL);
}

/* Returns the launcher's command line. It ends in a script, the one thing that mpirun, srun, salloc
 * and sbatch all take. */
static char *prepare_launcher(const RunOrders *orders, const char *folder, GError **error) {
  g_autofree char *task =
      shell_join((char *[]){(char *)orders->supervisor, "task", (char *)folder, NULL});
  g_autofree char *text = g_strdup_printf("#!/bin/sh\nexec %s\n", task);
  g_autofree char *script = g_build_filename(folder, "bmoa-job", NULL);
  if (!write_draft(script, text, -1, S_IRWXU, error))
    return NULL;
  g_autoptr(GString) log = g_string_new(folder);
  g_string_replace(log, "%", "%%", 0);
  g_string_append(log, "/" RUN_LAUNCHER "/batch-output");
  g_autofree char *quoted_log = g_shell_quote(log->str);
  g_autofree char *quoted_script = g_shell_quote(script);
  g_autofree char *launcher = without_shell(orders->setup->launcher);
  return g_strdup_printf("export SBATCH_OUTPUT=%s SBATCH_WAIT=1 SBATCH_NO_REQUEUE=1\n%s %s",
                         quoted_log, g_strchomp(launcher), quoted_script);
}

static void add(GString *text, const char *string) {
  g_string_append_len(text, string, (gssize)strlen(string) + 1);
}

static void add_list(GString *text, char *const *strings) {
  for (; strings && *strings; strings++)
    add(text, *strings);
  add(text, "");
}

static void add_replacements(GString *text, GHashTable *replacements) {
  GHashTableIter pairs;
  g_hash_table_iter_init(&pairs, replacements);
  for (gpointer product, variant; g_hash_table_iter_next(&pairs, &product, &variant);) {
    add(text, variant);
    add(text, product);
  }
  add(text, "");
}

bool run_orders_write(const RunOrders *orders, const char *folder, GError **error) {
  const RunSetup *setup = orders->setup;
  const RunRequest *request = orders->request;
  g_autofree char *tasks = g_build_filename(folder, RUN_TASKS, NULL);
  g_autofree char *values = g_build_filename(folder, RUN_VALUES, NULL);
  if (!make_directory(tasks, error) || !make_directory(values, error))
    return false;
  g_autofree char *launcher =
      setup->launcher ? prepare_launcher(orders, folder, error) : g_strdup("");
  if (!launcher)
    return false;
  g_autofree char *command = without_shell(setup->command);
  g_autofree char *limit = g_strdup_printf("%" G_GUINT64_FORMAT, orders->output_limit);
  g_autofree char *driver = g_strdup_printf("%d", getpid());
  char timeout[G_ASCII_DTOSTR_BUF_SIZE];
  char patience[G_ASCII_DTOSTR_BUF_SIZE];
  const char *fields[ORDER_FIELD_COUNT] = {
      [ORDER_COMMAND] = command,
      [ORDER_LAUNCHER] = launcher,
      [ORDER_ROOT] = setup->root,
      [ORDER_STDIN] = setup->input ? setup->input : "/dev/null",
      [ORDER_TIMEOUT] = g_ascii_dtostr(timeout, sizeof timeout, request->timeout),
      [ORDER_PATIENCE] = g_ascii_dtostr(patience, sizeof patience, orders->patience),
      [ORDER_OUTPUT_LIMIT] = limit,
      [ORDER_DRIVER] = driver};

  g_autoptr(GString) text = g_string_new(NULL);
  for (int field = 0; field < ORDER_FIELD_COUNT; field++)
    add(text, fields[field]);
  add_replacements(text, request->replacements);
  add_list(text, orders->pipes);
  g_auto(GStrv) environment =
      g_environ_setenv(g_strdupv((char **)request->environment), BMOA_ENV_OUTPUT_DIR, values, TRUE);
  /* A profile describes the build's code. Profilers write it where nothing is compared. */
  g_autofree char *profile = g_build_filename(values, "profile", NULL);
  static const char *const profilers[] = {"GCOV_PREFIX", "GMON_OUT_PREFIX", "LLVM_PROFILE_FILE"};
  for (size_t i = 0; i < G_N_ELEMENTS(profilers); i++)
    environment = g_environ_setenv(environment, profilers[i], profile, TRUE);
  add_list(text, environment);
  g_autofree char *path = g_build_filename(folder, RUN_ORDERS, NULL);
  return write_draft(path, text->str, (gssize)text->len, S_IRUSR | S_IWUSR, error);
}
