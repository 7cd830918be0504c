/* Who a compiler is. */
#pragma once

#include "support/base.h"

typedef enum { COMPILER_CLANG, COMPILER_FLANG, COMPILER_GCC } CompilerFamily;

typedef struct {
  char *path; /* absolute, but under the name it was called by: clang++ is a link to clang */
  CompilerFamily family;
  int major;
  bool is_for_fortran; /* it links Fortran's runtime, as flang and gfortran do */
  char *version;       /* the first line of --version */
  char *processor;     /* of its default target, such as "x86_64" */
  char *identity;      /* a digest that changes when the compiler does */
  char *folder;        /* that it really lies in, with LLVM's other programs */
  char *refusal;       /* what it said if it failed to load the plugin for its major, or NULL */
} Compiler;

/* The absolute path that a shell in `directory` (NULL: ours) would run for `name`, passing over
 * links to ccache and its kind. NULL if there is none. */
char *compiler_locate(const char *name, const char *directory);

/* Looks `name` up as a shell in `directory` (NULL: ours) would, and asks it who it is, once in a
 * process. The result lives as long as the process. Safe to call from several threads. */
const Compiler *compiler_find(const char *name, const char *directory, GError **error);

/* The path of one of LLVM's programs, such as opt, in its `folder`. */
char *compiler_tool(const Compiler *compiler, const char *name, GError **error);

/* The processor that `flags` make it compile for. */
char *compiler_target_processor(const Compiler *compiler, char *const *flags);

/* The plugin can be built for this LLVM and later ones. */
enum { OLDEST_LLVM = 19 };
/* Whether it is one of those, be its plugin installed or not. */
bool compiler_could_have_plugin(const Compiler *compiler);

/* Appends the flags that load the matching plugin so that -mllvm reaches it, with source locations
 * on. Fails for a compiler that the plugin was not built for. */
bool compiler_add_plugin_flags(const Compiler *compiler, GStrvBuilder *flags, GError **error);

/* {"path", "version", "identity"} */
json_t *compiler_to_json(const Compiler *compiler);
