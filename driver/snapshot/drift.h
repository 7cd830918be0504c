/* Compares a fresh snapshot with the stored one. No I/O. */
#pragma once

#include "snapshot/format.h"
#include "support/mechanisms.h"

bool snapshots_drift(const Snapshot *stored, const Snapshot *fresh, bool with_ir);

bool snapshots_share_dataflow(const Snapshot *stored, const Snapshot *fresh);
bool snapshots_differ_in_ir(const Snapshot *stored, const Snapshot *fresh);

/* The mechanisms that the differences are evidence for. None for a change of the formulas. */
BmoaMechanisms drift_mechanisms(const Snapshot *stored, const Snapshot *fresh);

/* Of {"file", "line"}: where the source wrote the operations that changed. */
json_t *drift_lines(const Snapshot *stored, const Snapshot *fresh);

/* Of {"name", "ref", "cur"}. A setting that one side lacks is null there. */
json_t *drift_settings(const Snapshot *stored, const Snapshot *fresh);

/* A statement without the numbers of its temporaries. */
char *without_numbering(const char *text);

/* The sites sorted, each once, without those that have no line. */
json_t *distinct_sites(const json_t *sites);
