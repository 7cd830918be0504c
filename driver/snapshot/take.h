/* Takes fresh snapshots, as yet without behaviour: one compile to assembly for each file, with the
 * plugin if the compiler takes it. */
#pragma once

#include "execute/join.h"
#include "snapshot/sources.h"

/* Of Snapshot, for every function that the sources define, in the order of the sources. */
GPtrArray *snapshots_take(Store *store, const Sources *sources, bool with_ir, GError **error);

/* Of {"file", "line"}: where a fresh snapshot has an operation of a kind that `count_names` names,
 * or a contractable one that is "forbidden" by the source. Borrowed. */
json_t *snapshot_sites(const Snapshot *snapshot, const char *kind);

/* The function of a fresh snapshot. This reads its file's assembly, which takes time. */
const Routine *snapshot_routine(Store *store, const Snapshot *snapshot, bool traces,
                                GError **error);
/* Changes when the code that runs for a fresh snapshot does. */
char *snapshot_code_key(const Snapshot *snapshot);
/* Whether a fresh snapshot's function calls another of its file, directly or not. */
bool snapshot_reaches(const Snapshot *caller, const Snapshot *callee);
