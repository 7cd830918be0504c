/* Runs a build command and follows the compilers and other programs that it starts. */
#pragma once

#include "support/base.h"

typedef struct {
  const char *directory;
  char *const *argv; /* the first is its real path */
  char *const *environment;
  char *const *streams; /* what the links of stdin, stdout and stderr in /proc say */
  const char *code;     /* the program, or a library that it has opened */
} StartedProgram;

/* The process stands still during each of these. A failure ends the build. */
typedef struct {
  /* Leaves in `job` what `ended` needs, or NULL to hear no more of this compiler. */
  bool (*started)(char *const *argv, const char *directory, char *const *environment, void **job,
                  void *data, GError **error);
  /* Owns `job`. `status` is one of those below. */
  bool (*ended)(void *job, int status, void *data, GError **error);
  /* For any other program but the system's. If the build has linked it, sets `input_copy`: to the
   * file for a copy of a pipe on its stdin, or else to an empty text. */
  bool (*program_started)(const StartedProgram *program, char **input_copy, void *data,
                          GError **error);
  void *data;
} Watcher;

enum { WATCH_SUCCEEDED, WATCH_FAILED, WATCH_KILLED };

/* The command's output goes to the file `log`, whose end the error quotes if the command fails. */
bool watch_build(char *const *argv, const char *log, const Watcher *watcher, GError **error);
