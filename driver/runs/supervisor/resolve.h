/* Walks a path as the kernel would, but through the run's view of the files. */
#pragma once

#include "runs/supervisor/places.h"

#include <sys/types.h>

/* What to do with a link at the end of the path. /proc/PID/fd/N and its kin lead to an open file
 * itself: a reader may have that, but a change must go by the file's name, to be made private. */
typedef enum { FOLLOW_NOT, FOLLOW_TO_READ, FOLLOW_TO_CHANGE } Follow;

/* /proc/self means `thread`. Returns 0, or the errno that the call must fail with. */
int resolve_path(pid_t thread, const char *absolute, Follow follow, Entry *entry);
