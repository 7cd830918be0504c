/* Paths as a build's commands spell them. */
#pragma once

#include "support/base.h"

/* The absolute path without links of `path` as seen from `directory`. The file need not exist. */
char *path_resolve(const char *path, const char *directory);
/* `path` as seen from `directory`, with its last component kept even if that is a link. */
char *path_locate(const char *path, const char *directory);
/* When the file was last written or renamed, in nanoseconds; 0 if there is none. */
gint64 path_change_time(const char *path);
