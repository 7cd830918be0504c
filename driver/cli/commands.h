/* The subcommands. Each takes its own name as argv[0] and returns the exit status; with
 * STATUS_TROUBLE it sets `error`. */
#pragma once

#include "support/base.h"

/* Parses a subcommand's options and removes them from `argv`, with the first "--". --help shows
 * `usage` after the command's name, then `summary`, the options and `example`. */
bool parse_options(int *argc, char ***argv, const GOptionEntry *options, const char *usage,
                   const char *summary, const char *example, GError **error);

#define COMMAND(name, purpose) int command_##name(int argc, char **argv, GError **error);
#include "cli/commands.def"
