/* What `update` and `check` both start from: the watched functions, fresh and stored, in pairs. */
#pragma once

#include "records/results.h"
#include "snapshot/sources.h"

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

typedef struct {
  char *folder; /* absolute */
  Settings *settings;
  bool with_ir;
  Sources *sources;
  Results *results;
  GPtrArray *stored, *fresh; /* of Snapshot, watched or not */
  GArray *pairs;             /* of Pair */
} Gate;

/* Fails if a filter matches nothing, or there is nothing to watch. */
Gate *gate_make(const Request *request, GError **error);
void gate_free(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_free)

/* Each returns the answer that --json prints. A check also writes its records. */
json_t *gate_update(const Gate *gate, const Request *request, GError **error);
json_t *gate_check(const Gate *gate, GError **error);
