/* Two traced runs that are compared, and the orders that steer them. */
#pragma once

#include "divergence/trace.h"
#include "divergence/traced.h"
#include "switches/contrast.h"

/* They may be of one build, with another fill. */
typedef struct {
  const Sites *sites;
  const Traced *builds[SIDE_COUNT];
  guint8 fills[SIDE_COUNT];
  SideIndex donor; /* its results are replayed into the other */
  const Contrast *contrast;
  gint64 deadline;              /* or 0 */
  const struct Traces *surveys; /* without replays; NULL until they have been made */
} TracedPair;

static inline SideIndex other_side(SideIndex side) {
  return side == BASELINE ? CANDIDATE : BASELINE;
}
static inline bool is_of_one_build(const TracedPair *pair) {
  return pair->builds[BASELINE] == pair->builds[CANDIDATE];
}
/* And not one program that is run in two ways. */
bool have_other_programs(const TracedPair *pair);
/* Two sides differ by the analysis's goal, and two fills by any bit. */
static inline bool runs_differ(const TracedPair *pair, const Trial *base, const Trial *changed) {
  return is_of_one_build(pair) ? contrast_runs_differ(pair->contrast, base, changed)
                               : contrast_effect(pair->contrast, base, changed) > 0;
}

/* One execution of a site whose results differ. */
typedef struct {
  unsigned site;
  BmoaStream stream;
  guint64 execution;
  BmoaDetail details[SIDE_COUNT];
  bool same_operands;
  bool is_run_by_all[SIDE_COUNT]; /* of that side's threads that do any work */
} TraceMismatch;

/* The donor's results at a site, from about its first mismatch on. */
typedef struct {
  TraceMismatch first;
  BmoaSpan tape;
  guint64 full_entries;
  bool is_whole;    /* the tape restores the results up to the last execution */
  Trial *recording; /* NULL until it has been made */
} Replay;

typedef struct {
  const TracedPair *pair;
  BmoaTraceOrder head;
  BmoaSiteOrder *sites;
  BmoaAddress watched[SIDE_COUNT];
  bool marks_each[SIDE_COUNT];
  const GPtrArray *replays; /* of Replay, or NULL; borrowed */
  unsigned repeat;
} Order;

/* It asks for nothing but the replays, so other sites cost next to nothing. */
Order *order_new(const TracedPair *pair, const GPtrArray *replays);
/* The same with digests and checkpoints all through the run, as many as the number of sites leaves
 * room for. */
Order *order_survey(const TracedPair *pair, const GPtrArray *replays);
/* It counts all sites but the busiest of those whose surveys agree. It has digests only where
 * threads share a site whose surveys differ. */
Order *order_totals(const TracedPair *pair, const GPtrArray *replays);
/* That one, which also keeps the detail of the mismatch's execution, and sets the mark there. */
Order *order_marking(const TracedPair *pair, const GPtrArray *replays,
                     const TraceMismatch *mismatch);
void order_free(Order *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Order, order_free)

void order_record(Order *order, const Replay *replay);
/* A stride of 0 asks for the details of every execution. */
void order_window(Order *order, unsigned site, BmoaStream stream, BmoaSpan span, guint64 stride);

Trace *order_run(const Order *order, SideIndex side, GError **error);
/* For when only the outputs count. */
Trial *order_try(const Order *order, SideIndex side, GError **error);

typedef struct Traces {
  Trace *of[SIDE_COUNT];
} Traces;
void traces_clear(Traces *traces);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traces, traces_clear)
bool order_run_each(const Order *const orders[SIDE_COUNT], Traces *traces, GError **error);
static inline bool order_run_both(const Order *order, Traces *traces, GError **error) {
  return order_run_each((const Order *[]){order, order}, traces, error);
}

/* How the outputs of two runs differ, as comparator_describe has it. */
json_t *runs_describe(const TracedPair *pair, const Trial *base, const Trial *changed);
static inline json_t *traces_describe(const TracedPair *pair, const Traces *traces) {
  return runs_describe(pair, traces->of[BASELINE]->trial, traces->of[CANDIDATE]->trial);
}
