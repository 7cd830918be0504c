/* What `update` and `check` both start from: the watched functions, fresh and stored, in pairs. */
#pragma once

#include "records/results.h"
#include "snapshot/sources.h"
#include "snapshot/twins.h"

typedef struct {
  bool updates;
  const char *folder, *out;
  const char *database; /* NULL: `command` */
  char *const *command;
  Settings *given; /* on the command line */
} Request;

/* One side may be NULL. */
typedef struct {
  const Snapshot *stored, *fresh;
  bool is_advisory;
  /* False for a function that needs no snapshot, as it has no floating-point code. */
  bool is_kept;
} Pair;

/* Whether its fresh side is called on inputs. */
bool pair_is_run(const Pair *pair, bool updates);

typedef struct {
  char *folder; /* absolute */
  Settings *settings;
  bool with_ir;
  Sources *sources;
  Results *results;
  GPtrArray *stored, *fresh; /* of Snapshot, watched or not */
  GArray *pairs;             /* of Pair */
  GArray *twins;             /* of Twins */
  /* The labels of the compiled files in which local functions may come and go with inlining, since
   * all their callers are watched and their snapshots hold what they call. */
  GHashTable *whole_sources;
  const Settings *given;
} Gate;

/* Fails if a filter matches nothing, or there is nothing to watch. */
Gate *gate_make(const Request *request, GError **error);
void gate_free(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_free)

bool gate_is_advisory(const Gate *gate, const Snapshot *snapshot);

/* Runs the functions, to record their behaviour or to compare it, and adds the findings on twins.
 */
bool gate_run(const Gate *gate, bool updates, json_t *findings, GError **error);
/* Wraps the findings in the totals. */
json_t *gate_answer(const Gate *gate, bool updates, json_t *findings);

/* Each returns the answer that --json prints. A check also writes its records. */
json_t *gate_update(const Gate *gate, const Request *request, GError **error);
json_t *gate_check(const Gate *gate, GError **error);
