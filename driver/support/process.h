/* Child processes. Safe to call from several threads. */
#pragma once

#include "support/base.h"

typedef struct {
  int status;              /* as waitpid has it */
  char *output, *messages; /* NULL if it was not started */
} Ended;

void ended_clear(Ended *ended);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ended, ended_clear)

/* Fails only if the program cannot be started. NULL stands for our `environment` or `directory`. */
bool run_program(char **environment, char *const *argv, const char *directory, Ended *ended,
                 GError **error);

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
