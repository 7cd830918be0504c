#include "cli/commands.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

static const struct Command {
  const char *name;
  const char *purpose;
  int (*run)(int argc, char **argv, GError **error);
} commands[] = {
#define COMMAND(name, purpose) {#name, purpose, command_##name},
#include "cli/commands.def"
    {NULL, NULL, NULL}};

static void print_usage(FILE *stream) {
  fputs("Usage: bmoa COMMAND [OPTION...]\n\nCommands:\n", stream);
  for (const struct Command *command = commands; command->name; command++)
    fprintf(stream, "  %-10s%s\n", command->name, command->purpose);
  fputs("\nExample:\n  bmoa explain -- clang-22 -O2 -march=x86-64-v3 -ffast-math prog.c -lm\n\n"
        "`bmoa COMMAND --help` lists a command's options.\n",
        stream);
}

static int dispatch(int argc, char **argv, GError **error) {
  if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
    print_usage(stdout);
    return STATUS_SAME;
  }
  if (strcmp(argv[0], "--version") == 0) {
    puts("bmoa " BMOA_VERSION);
    return STATUS_SAME;
  }
  for (const struct Command *command = commands; command->name; command++)
    if (strcmp(argv[0], command->name) == 0)
      return command->run(argc, argv, error);
  fail(error, "unknown command '%s'; see bmoa --help", argv[0]);
  return STATUS_TROUBLE;
}

int main(int argc, char **argv) {
  /* Only the character set: numbers in records must not follow the locale. */
  setlocale(LC_CTYPE, "");
  if (argc < 2) {
    print_usage(stderr);
    return STATUS_TROUBLE;
  }
  g_autoptr(GError) error = NULL;
  int status = dispatch(argc - 1, argv + 1, &error);
  if (!error && (fflush(stdout) != 0 || ferror(stdout)))
    fail_with_errno(&error, "cannot write the answer");
  if (!error)
    return status;
  fprintf(stderr, "bmoa: error: %s\n", error->message);
  return status == STATUS_SAME || status == STATUS_DIFFERENT ? STATUS_TROUBLE : status;
}
