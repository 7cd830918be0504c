/* Child processes. Safe to call from several threads. */
#pragma once

#include "support/base.h"

/* Runs a tool such as a compiler to its end, in `directory` (NULL: ours). If it fails, the error
 * quotes the command and its messages. `output` and `messages` (both optional) receive its stdout
 * and stderr. */
bool run_tool(char *const *argv, const char *directory, char **output, char **messages,
              GError **error);

/* The same with another environment than ours. */
bool run_tool_in(char **environment, char *const *argv, const char *directory, char **output,
                 char **messages, GError **error);

/* Of such an error's message, the first lines that the tool wrote, as one. Of any other, its own.
 */
char *tool_complaint(const char *message);

/* The words as one line that a shell splits back into the same words. */
char *shell_join(char *const *words);
/* The same in valid UTF-8, for JSON and terminals: the shell makes any other byte with printf. */
char *shell_join_as_text(char *const *words);
