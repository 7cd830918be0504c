#include "divergence/first.h"

#include <math.h>

/* What one run may log. */
enum { MAX_DETAILS = 1 << 15, MAX_CHECKPOINTS = 1 << 20, MAX_SUSPECTS = 1 << 13 };
enum { MAX_BATCHES = 8, CHECKPOINTS_FOR_A_DETAIL = 8 };
#define NO_TIME G_MAXUINT64

/* Executions of a site among which its first mismatch lies. */
typedef struct {
  unsigned site;
  BmoaStream stream;
  BmoaSpan span;
  guint64 after, before; /* in the candidate's survey; without `before`, there may be no mismatch */
  bool is_uneven;        /* the sides do not run it equally often */
} Suspect;

static guint64 width_of(const Suspect *suspect) {
  return suspect->span.end - suspect->span.start;
}

/* Both streams have checkpoints at the same executions. Returns whether one of them differs. */
static bool narrow(Suspect *suspect, const Stream *base, const Stream *changed, guint64 times[2]) {
  unsigned site = suspect->site;
  for (guint i = base->first_events[site], j = changed->first_events[site];
       i < base->first_events[site + 1] && j < changed->first_events[site + 1]; i++, j++) {
    const BmoaCheckpoint *checkpoint = changed->events[j];
    if (checkpoint->execution > suspect->span.end)
      break;
    if (checkpoint->digest != base->events[i]->digest) {
      suspect->span.end = checkpoint->execution;
      times[0] = width_of(suspect) == 1 ? checkpoint->time : times[0];
      times[1] = checkpoint->time;
      return true;
    }
    suspect->span.start = checkpoint->execution;
    times[0] = checkpoint->time;
  }
  return false;
}

static Suspect suspect_in(const Stream *base, const Stream *changed, unsigned site, guint64 limit) {
  const BmoaTally *tallies[] = {&base->tallies[site], &changed->tallies[site]};
  Suspect suspect = {.site = site,
                     .stream = base->id,
                     .span.end = MIN(limit, MIN(bmoa_count(tallies[0]), bmoa_count(tallies[1]))),
                     .is_uneven = bmoa_count(tallies[0]) != bmoa_count(tallies[1])};
  guint64 times[] = {0, NO_TIME};
  if (!narrow(&suspect, base, changed, times) && !suspect.is_uneven &&
      tallies[0]->digest == tallies[1]->digest)
    suspect.span.end = suspect.span.start;
  suspect.after = times[0];
  suspect.before = times[1];
  return suspect;
}

/* That of the stream in which it differs first. Its span is empty if there is none. */
static Suspect suspect_at(const Traces *surveys, unsigned site, guint64 limit) {
  Total base = trace_total(surveys->of[BASELINE], site);
  Total changed = trace_total(surveys->of[CANDIDATE], site);
  Suspect first = {.after = NO_TIME};
  if (!base.is_digested || !changed.is_digested || !totals_differ(base, changed))
    return first;
  FOR_EACH (const Stream, stream, surveys->of[BASELINE]->streams) {
    const Stream *twin = trace_stream(surveys->of[CANDIDATE], stream->id);
    Suspect suspect = twin ? suspect_in(stream, twin, site, limit) : (Suspect){0};
    /* Where the work is dealt out otherwise, a thread's executions have no counterparts. */
    bool is_dealt_otherwise = suspect.is_uneven && base.streams != changed.streams;
    bool is_earlier = (suspect.before == NO_TIME) == (first.before == NO_TIME)
                          ? suspect.after < first.after
                          : suspect.before != NO_TIME;
    if (width_of(&suspect) && !is_dealt_otherwise && (!first.site || is_earlier))
      first = suspect;
  }
  return first;
}

guint64 *site_limits_new(const Sites *sites, guint64 limit) {
  guint64 *limits = g_new(guint64, sites->len);
  for (unsigned site = 0; site < sites->len; site++)
    limits[site] = limit;
  return limits;
}

void limit_to_repeatable(const Sites *sites, const Traces *surveys, guint64 *limits) {
  for (unsigned site = 1; site < sites->len; site++) {
    Suspect suspect = suspect_at(surveys, site, limits[site]);
    limits[site] = suspect.site ? suspect.span.start : limits[site];
  }
}

static int by_start(gconstpointer a, gconstpointer b) {
  guint64 x = ((const Suspect *)a)->after;
  guint64 y = ((const Suspect *)b)->after;
  return (x > y) - (x < y);
}

static GArray *suspects_of(const Sites *sites, const Traces *surveys, const guint64 *limits) {
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
  for (unsigned site = 1; site < sites->len; site++) {
    Suspect suspect =
        site_at(sites, site)->result.lanes ? suspect_at(surveys, site, limits[site]) : (Suspect){0};
    if (suspect.site)
      g_array_append_val(suspects, suspect);
  }
  g_array_sort(suspects, by_start);
  return suspects;
}

/* Moves those that could be first to `batch`, and then more while that costs no further run. */
static void take_batch(GArray *waiting, GArray *batch) {
  guint64 bound = NO_TIME;
  guint64 details = 0;
  FOR_EACH (const Suspect, suspect, batch)
    details += width_of(suspect);
  guint taken = 0;
  FOR_EACH (const Suspect, suspect, waiting) {
    details += width_of(suspect);
    if (taken == MAX_SUSPECTS || (suspect->after > bound && details > MAX_DETAILS))
      break;
    bound = MIN(bound, suspect->before);
    taken++;
  }
  g_array_append_vals(batch, waiting->data, taken);
  g_array_remove_range(waiting, 0, taken);
}

static bool fits_details(const GArray *batch) {
  guint64 details = 0;
  guint64 widest = 0;
  FOR_EACH (const Suspect, suspect, batch) {
    details += width_of(suspect);
    widest = MAX(widest, width_of(suspect));
  }
  return details <= MAX_DETAILS || widest <= 1;
}

/* The checkpoints of this run and the details of the next share the work, as far as they fit. */
static guint64 stride_for(guint64 width, guint suspects) {
  guint64 even = (guint64)sqrt((double)width / CHECKPOINTS_FOR_A_DETAIL);
  return MAX(MIN(even, MAX_DETAILS / suspects), (width / (MAX_CHECKPOINTS / suspects)) + 1);
}

static bool refine(const TracedPair *pair, const GPtrArray *replays, GArray *batch,
                   GError **error) {
  g_autoptr(Order) order = order_new(pair, replays);
  FOR_EACH (const Suspect, suspect, batch)
    order_window(order, suspect->site, suspect->stream, suspect->span,
                 stride_for(width_of(suspect), batch->len));
  g_auto(Traces) traces = {0};
  if (!order_run_both(order, &traces, error))
    return false;
  FOR_EACH (Suspect, suspect, batch) {
    const Stream *base = trace_stream(traces.of[BASELINE], suspect->stream);
    const Stream *changed = trace_stream(traces.of[CANDIDATE], suspect->stream);
    if (!base || !changed || !narrow(suspect, base, changed, (guint64[2]){0}))
      suspect->span.end = suspect->span.start;
  }
  return true;
}

/* Sites that both sides run equally often tell where in its work a thread is. */
static void add_landmarks(Order *order, const Traces *surveys) {
  for (guint64 least = 1ULL << 40, count = 0; least && count < BMOA_MAX_LANDMARKS; least >>= 2)
    for (unsigned site = 1; site < order->head.site_count && count < BMOA_MAX_LANDMARKS; site++) {
      Total base = trace_total(surveys->of[BASELINE], site);
      Total changed = trace_total(surveys->of[CANDIDATE], site);
      if (base.count < least || base.count >= 4 * least || base.count != changed.count ||
          base.streams != changed.streams)
        continue;
      order->sites[site].flags |= BMOA_ORDER_LANDMARK;
      count++;
    }
}

/* Leaves the site 0 if there is none, or if the two executions do not belong together. */
static TraceMismatch mismatch_of(const TracedPair *pair, const Suspect *suspect,
                                 const Traces *traces) {
  const TraceSite *site = site_at(pair->sites, suspect->site);
  const Stream *base = trace_stream(traces->of[BASELINE], suspect->stream);
  const Stream *changed = trace_stream(traces->of[CANDIDATE], suspect->stream);
  if (!base || !changed)
    return (TraceMismatch){0};
  for (guint i = base->first_events[suspect->site], j = changed->first_events[suspect->site];
       i < base->first_events[suspect->site + 1] && j < changed->first_events[suspect->site + 1] &&
       base->events[i]->kind == BMOA_EVENT_DETAIL && changed->events[j]->kind == BMOA_EVENT_DETAIL;
       i++, j++) {
    const BmoaDetail *a = (const BmoaDetail *)base->events[i];
    const BmoaDetail *b = (const BmoaDetail *)changed->events[j];
    if (memcmp(a->result, b->result, sizeof a->result) == 0)
      continue;
    TraceMismatch found = {.site = suspect->site,
                           .stream = suspect->stream,
                           .execution = a->at.execution,
                           .details = {*a, *b},
                           .same_operands =
                               memcmp(a->operands, b->operands, sizeof a->operands) == 0};
    for (SideIndex side = 0; side < SIDE_COUNT; side++)
      found.is_run_by_all[side] = trace_total(pair->surveys->of[side], found.site).streams ==
                                  pair->surveys->of[side]->busy_streams;
    bool in_step =
        a->position == b->position && memcmp(a->callers, b->callers, sizeof a->callers) == 0;
    bool is_own = found.same_operands && site->operand_bytes && !site->pointer_count;
    return !suspect->is_uneven || in_step || is_own ? found : (TraceMismatch){0};
  }
  return (TraceMismatch){0};
}

static int by_time(gconstpointer a, gconstpointer b) {
  guint64 x = ((const TraceMismatch *)a)->details[CANDIDATE].at.time;
  guint64 y = ((const TraceMismatch *)b)->details[CANDIDATE].at.time;
  return (x > y) - (x < y);
}

/* Fills `found`, and leaves in `batch` those that it has found. */
static bool open_batch(const TracedPair *pair, const GPtrArray *replays, const Traces *surveys,
                       GArray *batch, GArray *found, GError **error) {
  while (!fits_details(batch))
    if (!refine(pair, replays, batch, error))
      return false;
  g_autoptr(Order) order = order_new(pair, replays);
  bool has_uneven = false;
  FOR_EACH (const Suspect, suspect, batch) {
    order_window(order, suspect->site, suspect->stream, suspect->span, 0);
    has_uneven |= suspect->is_uneven;
  }
  if (has_uneven)
    add_landmarks(order, surveys);
  g_auto(Traces) traces = {0};
  if (!order_run_both(order, &traces, error))
    return false;
  g_array_set_size(found, 0);
  for (guint i = batch->len; i-- > 0;) {
    Suspect *suspect = &g_array_index(batch, Suspect, i);
    TraceMismatch mismatch = mismatch_of(pair, suspect, &traces);
    suspect->span = (BmoaSpan){mismatch.execution - 1, mismatch.execution};
    if (mismatch.site)
      g_array_append_val(found, mismatch);
    else
      g_array_remove_index(batch, i);
  }
  g_array_sort(found, by_time);
  return true;
}

static bool may_be_earlier(const GArray *waiting, const GArray *batch) {
  guint64 bound = NO_TIME;
  FOR_EACH (const Suspect, suspect, batch)
    bound = MIN(bound, suspect->before);
  return waiting->len && g_array_index(waiting, Suspect, 0).after <= bound;
}

static void keep_self_evident(const Sites *sites, GArray *found, guint from) {
  for (guint i = found->len; i-- > from;)
    if (!mismatch_is_self_evident(sites, &g_array_index(found, TraceMismatch, i)))
      g_array_remove_index(found, i);
}

/* An operation that differs in itself does so whatever went before it. If the calls and conversions
 * have one, nothing has to be narrowed down to show that it came first. */
static bool try_shortcut(const TracedPair *pair, const GPtrArray *replays, const Traces *surveys,
                         const GArray *batch, GArray *found, GError **error) {
  g_autoptr(GArray) few = g_array_new(FALSE, FALSE, sizeof(Suspect));
  FOR_EACH (const Suspect, suspect, batch) {
    BmoaSiteKind kind = site_at(pair->sites, suspect->site)->kind;
    if (kind != BMOA_SITE_OPERATION && kind != BMOA_SITE_MOVE)
      g_array_append_vals(few, suspect, 1);
  }
  if (fits_details(batch) || !few->len || !fits_details(few))
    return true;
  bool opened = open_batch(pair, replays, surveys, few, found, error);
  keep_self_evident(pair->sites, found, 0);
  return opened;
}

GArray *first_mismatches(const TracedPair *pair, const GPtrArray *replays, const Traces *surveys,
                         const guint64 *limits, GError **error) {
  g_autoptr(GArray) waiting = suspects_of(pair->sites, surveys, limits);
  g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(Suspect));
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(TraceMismatch));
  for (unsigned turn = 0; turn < MAX_BATCHES && may_be_earlier(waiting, batch); turn++) {
    take_batch(waiting, batch);
    if (turn == 0 && !try_shortcut(pair, replays, surveys, batch, found, error))
      return NULL;
    if (turn == 0 && found->len)
      return g_steal_pointer(&found);
    if (!open_batch(pair, replays, surveys, batch, found, error))
      return NULL;
  }
  if (may_be_earlier(waiting, batch))
    g_array_set_size(found, 0);
  keep_self_evident(pair->sites, found, 1);
  return g_steal_pointer(&found);
}

bool mismatch_is_self_evident(const Sites *sites, const TraceMismatch *mismatch) {
  const TraceSite *site = site_at(sites, mismatch->site);
  bool takes_number = false;
  for (unsigned i = 0; i < site->operand_count; i++)
    takes_number |= !bmoa_is_integer(site->operands[i].type);
  return mismatch->same_operands && takes_number && !site->pointer_count &&
         !((mismatch->details[BASELINE].flags | mismatch->details[CANDIDATE].flags) &
           BMOA_RAN_OWN_CODE);
}
