/* Runs two sides, and finds out by experiment which of their outputs are no results: those that
 * vary between runs, follow the clock, or describe the build. */
#pragma once

#include "records/ledger.h"

/* How one side is built and run. */
typedef struct {
  Engine *engine;
  const Object *const *objects; /* one for each of the engine's units */
  const LinkEdit *link;         /* or NULL */
  bool strict;                  /* flags_add_strict's flags followed the units' own */
} SideBuild;

typedef struct {
  SideBuild baseline, candidate;
  double timeout;                /* seconds, for the baseline's first run */
  char *const *returns;          /* functions whose results the baseline must put out, or NULL */
  unsigned least_runs;           /* of each side; with 0, as few as the program needs */
  const GPtrArray *varying_runs; /* what repeats_recheck has found, or NULL */
} RepeatsRequest;

typedef struct {
  Trial *baseline, *candidate; /* the runs that stand for the two sides */
  bool deviates;
  GPtrArray *candidate_runs; /* of Trial, all of them, for timing */
  /* Private. */
  GArray *groups;    /* of RunGroup */
  GPtrArray *trials; /* for each group, an array of Trial */
} Repeats;

/* Teaches `comparator`, whose sites are known, what to set aside, and sets the engines' time limits
 * from the first runs. Stored runs that no longer hold are dropped and made again.
 * Fails if the baseline does not run, or if the sides agree only because nothing could be compared.
 */
Repeats *repeats_run(Comparator *comparator, const RepeatsRequest *request, GError **error);
void repeats_free(Repeats *repeats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repeats, repeats_free)

/* Adds the records on repeats. The ledger must already use the comparator. */
bool repeats_record(const Repeats *repeats, Ledger *ledger, GError **error);

/* Adds a record on runs of one program, with what varies in them by the rules of `scout`, which is
 * changed. Returns it, borrowed. */
json_t *repeats_record_one_program(Trial *const *trials, size_t count, Comparator *scout,
                                   Ledger *ledger, GError **error);

/* A variant may vary where neither side does. Runs `trial` again, and if it then differs from
 * itself, adds both runs to `varying_runs`, which unrefs its Trials. repeats_run must then be
 * called again, with a new comparator. */
bool repeats_recheck(const Comparator *comparator, Trial *trial, GPtrArray *varying_runs,
                     GError **error);
