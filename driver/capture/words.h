/* The words that a compiler acts on: its arguments, with response files and environment folded in.
 */
#pragma once

#include "capture/compiler.h"

/* Replaces each @FILE that exists by the words in it. */
GStrv words_expand(char *const *words, const char *directory, GError **error);

/* `arguments` as `compiler` reads them in `directory` under `environment`. */
GStrv words_final(const Compiler *compiler, char *const *arguments, const char *directory,
                  char *const *environment, GError **error);

/* The environment that the user gave us. The first call takes the variables that rewrite a
 * compiler's arguments out of our own, since they would undo the flags of variants. */
char *const *words_user_environment(void);
