/* Turns a finished run's working folder into the result folder that run.h describes. */
#pragma once

#include "runs/run.h"

#include <sys/stat.h>

/* Where the supervisor put the variants, as a set of real paths. Fails if the command has written
 * over one, as a rebuild does. `placed` is the time that it gave them. */
GHashTable *harvest_find_variants(const char *first_task, struct timespec placed, GError **error);

/* stdout and stderr, rank after rank, and values/. Makes an empty files/. */
bool harvest_streams(const char *folder, char *const *tasks, const char *result, GError **error);
/* files/: all that the run changed, wherever it is and whatever its name. */
bool harvest_files(const char *folder, char *const *tasks, const RunSetup *setup,
                   GHashTable *variants, const char *result, GError **error);

/* Adds to values/ what unpack.h takes out of those files. */
bool harvest_containers(const char *result, GError **error);

/* Keeps only the start of each file, for a run that never ended. */
bool harvest_trim(const char *result, GError **error);
/* Bytes. */
guint64 harvest_size(const char *result);
