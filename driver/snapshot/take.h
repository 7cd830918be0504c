/* Takes fresh snapshots: one compile with the plugin for each file, and a look at its object. */
#pragma once

#include "snapshot/sources.h"
#include "variants/store.h"

/* Of Snapshot, for every function that the sources define. */
GPtrArray *snapshots_take(Store *store, const Sources *sources, bool with_ir, GError **error);

/* Of {"file", "line"}: where a fresh snapshot has an operation of a kind that `count_names` names,
 * or a contractable one that is "forbidden" by the source. Borrowed. */
json_t *snapshot_sites(const Snapshot *snapshot, const char *kind);
