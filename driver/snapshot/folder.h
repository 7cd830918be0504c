/* The folder of stored snapshots: FOLDER/<source>/<symbol>.snap. Other files are never touched. */
#pragma once

#include "snapshot/format.h"

/* Of Snapshot, in the order of their paths. With `forgiving`, damaged snapshots are left out. */
GPtrArray *folder_read(const char *folder, bool forgiving, GError **error);

char *folder_path_for(const char *folder, const Snapshot *snapshot);
/* Fails if `path` holds a file that is no snapshot of this version. */
bool folder_may_write(const char *path, GError **error);
bool folder_write(const char *path, const Snapshot *snapshot, GError **error);
/* Also removes the folders that this empties. */
bool folder_remove(const char *folder, const Snapshot *stored, GError **error);
