/* Spares links the start of clang, which takes as long as linking a small program. */
#pragma once

#include "capture/compiler.h"
#include "variants/store.h"

/* The linker's own command that the compiler's link `command` comes to, or NULL if it takes the
 * compiler to run it. `files` are the words of `command` that differ from link to link, in their
 * order there: the output, then the objects and libraries. The compiler is asked once for all
 * commands that differ in nothing else. */
GStrv link_job_of(Store *store, const Compiler *compiler, const char *directory,
                  char *const *command, char *const *files);
