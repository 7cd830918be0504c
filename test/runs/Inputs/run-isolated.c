/* run-isolated RESULT COMMAND [LAUNCHER]: runs the command as an analysis would, in this folder. */
#include "runs/run.h"
#include "support/files.h"

#include <stdio.h>

int main(int argc, char **argv) {
  if (argc < 3)
    return STATUS_TROUBLE;
  g_autoptr(GError) error = NULL;
  g_autofree char *scratch = g_strconcat(argv[1], ".scratch", NULL);
  RunSetup setup = {.command = argv[2], .root = ".", .scratch = scratch, .launcher = argv[3]};
  g_autoptr(Runner) runner = runner_new(&setup, &error);
  g_autoptr(GHashTable) replacements = g_hash_table_new(g_str_hash, g_str_equal);
  if (runner && remove_tree(argv[1], &error) && make_directory(argv[1], &error) &&
      runner_run(runner, &(RunRequest){.replacements = replacements}, argv[1], &error))
    return STATUS_SAME;
  fprintf(stderr, "%s: %s\n", error_is(error, ERROR_DISK_FULL) ? "disk full" : "error",
          error->message);
  return STATUS_TROUBLE;
}
