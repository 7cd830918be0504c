/* The subcommands. Each takes its own name as argv[0] and returns the exit status; with
 * STATUS_TROUBLE it sets `error`. */
#pragma once

#include "support/base.h"

/* Parses a subcommand's options and removes them from `argv`, with the first "--". --help shows
 * `usage` after the command's name, then `summary`, the options and `example`. */
bool parse_options(int *argc, char ***argv, const GOptionEntry *options, const char *usage,
                   const char *summary, const char *example, GError **error);

/* Entries for `options`. Texts are taken as bytes, since paths and commands need not be UTF-8. */
#define OPTION_OF(type, name, target, value, help) {name, 0, 0, type, (void *)(target), help, value}
#define OPTION_TEXT(...) OPTION_OF(G_OPTION_ARG_FILENAME, __VA_ARGS__)
#define OPTION_TEXTS(...) OPTION_OF(G_OPTION_ARG_FILENAME_ARRAY, __VA_ARGS__)
#define OPTION_NUMBER(name, type, ...) OPTION_OF(G_OPTION_ARG_##type, name, __VA_ARGS__)
#define OPTION_FLAG(name, target, help) OPTION_OF(G_OPTION_ARG_NONE, name, target, NULL, help)

#define COMMAND(name, purpose) int command_##name(int argc, char **argv, GError **error);
#include "cli/commands.def"
