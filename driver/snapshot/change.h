/* What changed in a function, in a few lines. */
#pragma once

#include "snapshot/format.h"

/* Of texts that start with - or +: the statements that only one side has, apart from the numbering
 * of temporaries, each cut to the part that differs. */
json_t *change_in_dataflow(const Snapshot *stored, const Snapshot *fresh);

/* Of {"file", "line"}: those of drift_lines whose text is new, or else all lines whose text is. */
json_t *change_lines(Store *store, const Snapshot *stored, const Snapshot *fresh, GError **error);

/* Of texts: what the first few of `lines` say. */
json_t *change_quotes(Store *store, const json_t *lines);
