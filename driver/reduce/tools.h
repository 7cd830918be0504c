/* The stock tools of a unit's compiler, and the commands in which they compile and run a module. */
#pragma once

#include "variants/edit.h"

/* With what makes opt and llc do as the unit's compile does. Flags are quoted for a shell, and each
 * starts with a space. */
typedef struct {
  const Compiler *compiler;
  char *plugin;
  char *pipeline; /* such as "default<O2>" */
  int back_end_level;
  char *opt_flags, *llc_flags, *jitlink_flags;
  bool fuses; /* its back end fuses whatever the IR says */
} Tools;

/* Fails if one that a reduction needs is missing. */
Tools *tools_new(const Workpiece *piece, GError **error);
void tools_free(Tools *tools);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tools, tools_free)

/* A tool's path, quoted for a shell. Interned. */
const char *tools_program(const Tools *tools, const char *name);
/* The start of a command: opt with the plugin, and with `passes`. */
char *tools_opt(const Tools *tools, const char *passes);

/* Runs a shell command in `directory`, with a limit on its processor time. */
bool run_shell(const char *directory, char **output, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* A way to compile a module. With nothing but `tools`, it computes just what is written. */
typedef struct {
  const Tools *tools;
  bool strips;         /* llc gets no fast-math flags, as it acts on some even at -O0 */
  const char *passes;  /* for opt, or NULL */
  bool optimizes;      /* in the back end */
  bool never_fuses;    /* unless the IR permits it, whatever the compiler did */
  const char *skipped; /* a pass of the back end, or NULL */
  bool runs_twin;      /* the test calls the function's other body */
} Way;

/* As the compiler does. */
Way way_of_compiler(const Tools *tools);

/* Where a command finds its files and tools. */
typedef struct {
  const char *module, *object;
  const char *first_passes; /* the plugin's, before the way's own; or NULL */
  const char *folder;       /* stands before a tool's name; NULL for the real one */
} Spelling;

char *way_compile_command(const Way *way, const Spelling *spelling);
char *way_run_command(const Way *way, const Spelling *spelling);
