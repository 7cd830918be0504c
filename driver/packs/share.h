/* Equal files of different runs take their space once. */
#pragma once

#include "support/base.h"

/* Makes each large file below `folder` a hard link to its equal in `pool`, or adds it there. Safe
 * to call from several threads. Where that fails, the file stays as it is. */
void share_files(const char *folder, const char *pool);
/* Removes the files that only the pool still has. */
void share_drop_unused(const char *pool);
