#include "runs/plan.h"

#include "abi/abi.h"
#include "runs/protocol.h"
#include "support/files.h"
#include "support/process.h"
#include "support/tree.h"

#include <sys/stat.h>

/* Without a shell in between, a crash is a signal and not exit status 139 with a message. */
static char *without_shell(const char *command) {
  g_auto(GStrv) words = NULL;
  if (strpbrk(command, ";&|()`\n") || !g_shell_parse_argv(command, NULL, &words, NULL))
    return g_strdup(command);
  g_autofree char *program =
      strchr(words[0], '/') ? g_strdup(words[0]) : g_find_program_in_path(words[0]);
  return g_strconcat(program && !strchr(words[0], '=') ? "exec " : "", command, NULL);
}

/* A script is the one thing that mpirun, srun, salloc and sbatch all take. */
static char *write_job(const RunPlan *plan, const char *folder, GError **error) {
  g_autofree char *task =
      shell_join((char *[]){(char *)plan->supervisor, "task", (char *)folder, NULL});
  g_autofree char *text = g_strdup_printf("#!/bin/sh\nexec %s\n", task);
  g_autofree char *script = g_build_filename(folder, "bmoa-job", NULL);
  if (!write_draft(script, text, -1, S_IRWXU, error))
    return NULL;
  g_autoptr(GString) log = g_string_new(folder);
  g_string_replace(log, "%", "%%", 0);
  g_string_append(log, "/" RUN_LAUNCHER "/batch-output");
  g_autofree char *quoted_log = g_shell_quote(log->str);
  g_autofree char *quoted_script = g_shell_quote(script);
  g_autofree char *launcher = without_shell(plan->setup->launcher);
  return g_strdup_printf("export SBATCH_OUTPUT=%s SBATCH_WAIT=1 SBATCH_NO_REQUEUE=1\n%s %s",
                         quoted_log, g_strchomp(launcher), quoted_script);
}

static void add(GString *text, const char *string) {
  g_string_append_len(text, string, (gssize)strlen(string) + 1);
}

static void add_replacements(GString *text, const RunPlan *plan) {
  GHashTableIter pairs;
  g_hash_table_iter_init(&pairs, plan->request->replacements);
  for (gpointer product, variant; g_hash_table_iter_next(&pairs, &product, &variant);) {
    g_autofree char *place =
        plan->copy ? copy_product_path(plan->copy, product) : g_strdup(product);
    add(text, variant);
    add(text, place);
  }
  add(text, "");
}

/* A program's run path names the user's own libraries; this path comes before it. */
static char *library_path(const RunPlan *plan) {
  GString *search = g_string_new(NULL);
  g_autoptr(GList) products =
      g_list_sort(g_hash_table_get_keys(plan->request->replacements), (GCompareFunc)strcmp);
  for (const GList *product = products; plan->copy && product; product = product->next)
    if (strstr(strrchr(product->data, '/'), ".so")) {
      g_autofree char *library = copy_product_path(plan->copy, product->data);
      g_autofree char *folder = g_path_get_dirname(library);
      g_string_append_printf(search, "%s%s", search->len ? ":" : "", folder);
    }
  return g_string_free(search, FALSE);
}

bool run_plan_write(const RunPlan *plan, const char *folder, GError **error) {
  const RunSetup *setup = plan->setup;
  const RunRequest *request = plan->request;
  g_autofree char *tasks = g_build_filename(folder, RUN_TASKS, NULL);
  g_autofree char *values = g_build_filename(folder, RUN_VALUES, NULL);
  if (!make_directory(tasks, error) || !make_directory(values, error))
    return false;
  g_autofree char *launcher = setup->launcher ? write_job(plan, folder, error) : g_strdup("");
  if (!launcher)
    return false;
  g_autofree char *line = plan->copy
                              ? copy_translate(plan->copy, setup->command, request->replacements)
                              : g_strdup(setup->command);
  g_autofree char *command = without_shell(line);
  g_autofree char *copy = plan->copy ? copy_path(plan->copy, setup->root) : g_strdup("");
  g_autofree char *libraries = library_path(plan);
  g_autofree char *limit = g_strdup_printf("%" G_GUINT64_FORMAT, plan->output_limit);
  char timeout[G_ASCII_DTOSTR_BUF_SIZE];
  const char *fields[PLAN_FIELD_COUNT] = {
      [PLAN_COMMAND] = command,
      [PLAN_LAUNCHER] = launcher,
      [PLAN_ROOT] = setup->root,
      [PLAN_COPY] = copy,
      [PLAN_LIBRARY_PATH] = libraries,
      [PLAN_STDIN] = setup->input ? setup->input : "/dev/null",
      [PLAN_TIMEOUT] = g_ascii_dtostr(timeout, sizeof timeout, request->timeout),
      [PLAN_OUTPUT_LIMIT] = limit};

  g_autoptr(GString) text = g_string_new(NULL);
  for (int field = 0; field < PLAN_FIELD_COUNT; field++)
    add(text, fields[field]);
  add_replacements(text, plan);

  for (char *const *setting = request->environment; setting && *setting; setting++)
    add(text, *setting);
  g_string_append(text, BMOA_ENV_OUTPUT_DIR "=");
  add(text, values);
  g_autofree char *path = g_build_filename(folder, RUN_PLAN, NULL);
  return write_draft(path, text->str, (gssize)text->len, S_IRUSR | S_IWUSR, error);
}
