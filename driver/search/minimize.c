/* Three phases. Bisection releases one range at a time from the full set, so its probes are
 * independent of each other and run in parallel. It misses switches that act only together, so
 * its answer is checked and, if need be, completed. Last, every survivor is tried again. */
#include "search/minimize.h"

#include "support/parallel.h"

/* Up to this many survivors are also dropped in pairs, as their effects may cancel. */
enum { MAX_FOR_PAIRS = 5 };
/* Where most splits leave an effect in both halves, short ranges are cheaper one by one. */
enum { MIN_SPLITS_TO_JUDGE = 3, MAX_SHORT_RANGE = 16 };

typedef struct {
  unsigned begin, end;
  double effect; /* of releasing the range; negative if not measured */
} Range;

typedef struct {
  const Search *search;
  bool *chosen;    /* never lets a deviation through */
  bool *isolated;  /* bisection blames these */
  GArray *guilty;  /* of Range: known to have an effect, and still to be split */
  GArray *put_off; /* of Range: not measured, since their sibling had all of the parent's effect */
  unsigned splits, splits_with_two_effects;
} State;

static bool out_of_time(const State *state) {
  return state->search->deadline && g_get_monotonic_time() > state->search->deadline;
}

static bool probe(const State *state, const bool *chosen, double *effect, GError **error) {
  return state->search->probe(chosen, effect, state->search->data, error);
}

static bool *copy_without(const State *state, unsigned begin, unsigned end) {
  bool *chosen = g_memdup2(state->chosen, state->search->count);
  memset(chosen + begin, false, end - begin);
  return chosen;
}

static bool measure(const State *state, Range *range, GError **error) {
  g_autofree bool *chosen = copy_without(state, range->begin, range->end);
  return probe(state, chosen, &range->effect, error);
}

typedef struct {
  const State *state;
  Range *ranges; /* for `split`, each parent is followed by its two halves */
} Batch;

static bool split(unsigned index, void *data, GError **error) {
  const Batch *batch = data;
  Range *parent = &batch->ranges[(size_t)3 * index];
  Range *left = parent + 1;
  Range *right = parent + 2;
  unsigned middle = (parent->begin + parent->end) / 2;
  *left = (Range){parent->begin, middle, -1};
  *right = (Range){middle, parent->end, -1};
  if (!measure(batch->state, left, error))
    return false;
  if (left->effect == 0)
    right->effect = parent->effect;
  return left->effect == 0 || left->effect == parent->effect || measure(batch->state, right, error);
}

static bool measure_one(unsigned index, void *data, GError **error) {
  const Batch *batch = data;
  return out_of_time(batch->state) || measure(batch->state, &batch->ranges[index], error);
}

static void file_range(State *state, Range range) {
  if (range.effect != 0)
    g_array_append_val(range.effect < 0 ? state->put_off : state->guilty, range);
}

/* The largest effect last, and among equals the narrowest range, to reach a finding soon. */
static int by_urgency(gconstpointer a, gconstpointer b) {
  const Range *x = a;
  const Range *y = b;
  if (x->effect != y->effect)
    return x->effect < y->effect ? -1 : 1;
  return (int)(y->end - y->begin) - (int)(x->end - x->begin);
}

static void isolate(State *state, unsigned index) {
  state->isolated[index] = true;
  if (state->search->found)
    state->search->found(index, state->search->data);
}

static bool is_dense(const State *state) {
  return state->splits >= MIN_SPLITS_TO_JUDGE && 2 * state->splits_with_two_effects > state->splits;
}

static bool take_apart(State *state, Range range, GError **error) {
  Range singles[MAX_SHORT_RANGE];
  unsigned count = range.end - range.begin;
  for (unsigned i = 0; i < count; i++)
    singles[i] = (Range){range.begin + i, range.begin + i + 1, -1};
  if (!parallel_for(count, measure_one, &(Batch){state, singles}, error))
    return false;
  for (unsigned i = 0; i < count; i++)
    file_range(state, singles[i]);
  return true;
}

static bool bisect(State *state, GError **error) {
  g_autofree Range *ranges = g_new(Range, (size_t)3 * parallel_jobs());
  while (state->guilty->len) {
    size_t taken = 0;
    while (state->guilty->len && taken < parallel_jobs()) {
      g_array_sort(state->guilty, by_urgency);
      Range range = g_array_index(state->guilty, Range, state->guilty->len - 1);
      g_array_set_size(state->guilty, state->guilty->len - 1);
      if (range.end - range.begin == 1)
        isolate(state, range.begin);
      else if (out_of_time(state))
        continue;
      else if (!is_dense(state) || range.end - range.begin > MAX_SHORT_RANGE)
        ranges[3 * taken++] = range;
      else if (!take_apart(state, range, error))
        return false;
    }
    if (!parallel_for((unsigned)taken, split, &(Batch){state, ranges}, error))
      return false;
    for (const Range *parent = ranges; parent < ranges + 3 * taken; parent += 3) {
      file_range(state, parent[1]);
      file_range(state, parent[2]);
      state->splits++;
      state->splits_with_two_effects += parent[1].effect > 0 && parent[2].effect > 0;
    }
  }
  return true;
}

/* Takes `chosen` as the new choice if it lets no deviation through. */
static bool try_choice(State *state, const bool *chosen, bool *taken, GError **error) {
  double effect = 0;
  if (!probe(state, chosen, &effect, error))
    return false;
  *taken = effect == 0;
  if (*taken)
    memcpy(state->chosen, chosen, state->search->count);
  return true;
}

static bool resume_put_off(State *state, GError **error) {
  g_autoptr(GArray) ranges = state->put_off;
  state->put_off = g_array_new(FALSE, FALSE, sizeof(Range));
  if (!parallel_for(ranges->len, measure_one, &(Batch){state, (Range *)ranges->data}, error))
    return false;
  for (guint i = 0; i < ranges->len; i++)
    file_range(state, g_array_index(ranges, Range, i));
  return true;
}

/* Drops what it can of the switches that bisection cleared, one range after another. */
static bool drop_in_turn(State *state, GError **error) {
  unsigned count = state->search->count;
  unsigned width = (count + 1) / 2;
  for (unsigned begin = 0; begin < count && !out_of_time(state);) {
    unsigned end = MIN(count, begin + width);
    g_autofree bool *chosen = copy_without(state, begin, end);
    for (unsigned i = begin; i < end; i++)
      chosen[i] = state->isolated[i];
    bool taken = false;
    if (!try_choice(state, chosen, &taken, error))
      return false;
    if (taken || end - begin == 1)
      begin = end;
    width = taken ? 2 * width : (width + 1) / 2;
    width = MIN(width, count);
  }
  return true;
}

static bool narrow(State *state, GError **error) {
  bool taken = false;
  do {
    if (!bisect(state, error))
      return false;
    if (out_of_time(state))
      return true;
    if (!try_choice(state, state->isolated, &taken, error) ||
        (!taken && !resume_put_off(state, error)))
      return false;
  } while (!taken && state->guilty->len);
  return taken || drop_in_turn(state, error);
}

static GArray *survivors_of(const State *state) {
  GArray *survivors = g_array_new(FALSE, FALSE, sizeof(Range));
  for (unsigned i = 0; i < state->search->count; i++)
    if (state->chosen[i])
      g_array_append_vals(survivors, &(Range){i, i + 1, -1}, 1);
  return survivors;
}

static bool drop_a_pair(State *state, const Range *survivors, guint count, bool *dropped,
                        GError **error) {
  for (guint i = 0; i < count && !*dropped; i++) {
    for (guint j = i + 1; j < count && !*dropped && !out_of_time(state); j++) {
      g_autofree bool *chosen = copy_without(state, survivors[i].begin, survivors[i].end);
      chosen[survivors[j].begin] = false;
      if (!try_choice(state, chosen, dropped, error))
        return false;
    }
  }
  return true;
}

/* Drops at least one survivor if any can go. Those that can are tried in turn, as they may be
 * standing in for each other. */
static bool drop_survivors(State *state, bool *dropped, GError **error) {
  g_autoptr(GArray) array = survivors_of(state);
  Range *survivors = (Range *)array->data;
  if (!parallel_for(array->len, measure_one, &(Batch){state, survivors}, error))
    return false;
  *dropped = false;
  for (guint i = 0; i < array->len; i++) {
    if (survivors[i].effect != 0)
      continue;
    g_autofree bool *chosen = copy_without(state, survivors[i].begin, survivors[i].end);
    bool taken = false;
    if (!try_choice(state, chosen, &taken, error))
      return false;
    *dropped |= taken;
  }
  return array->len > MAX_FOR_PAIRS || drop_a_pair(state, survivors, array->len, dropped, error);
}

static bool minimize(State *state, GError **error) {
  if (!narrow(state, error))
    return false;
  for (bool dropped = true; dropped && !out_of_time(state);)
    if (!drop_survivors(state, &dropped, error))
      return false;
  return true;
}

/* Bisection infers some effects from those of other ranges, so each finding is measured. */
static bool isolate_all(State *state, GError **error) {
  while (state->guilty->len)
    if (!bisect(state, error) || !resume_put_off(state, error))
      return false;
  bool *isolated = state->isolated;
  for (unsigned i = 0; i < state->search->count; i++) {
    Range single = {i, i + 1, 0};
    if (isolated[i] && !measure(state, &single, error))
      return false;
    isolated[i] = single.effect > 0;
  }
  memcpy(state->chosen, isolated, state->search->count);
  return true;
}

static bool run_search(const Search *search, bool (*method)(State *, GError **),
                       SwitchState *states, GError **error) {
  if (search->count == 0)
    return true;
  g_autofree bool *chosen = g_new(bool, search->count);
  g_autofree bool *isolated = g_new0(bool, search->count);
  memset(chosen, true, search->count);
  State state = {search,
                 chosen,
                 isolated,
                 g_array_new(FALSE, FALSE, sizeof(Range)),
                 g_array_new(FALSE, FALSE, sizeof(Range)),
                 0,
                 0};
  Range all = {0, search->count, -1};
  bool ok = measure_one(0, &(Batch){&state, &all}, error);
  file_range(&state, all);
  ok = ok && method(&state, error);
  bool finished = !out_of_time(&state);
  for (unsigned i = 0; i < search->count; i++) {
    SwitchState kept = finished || isolated[i] ? SWITCH_NEEDED : SWITCH_UNDECIDED;
    states[i] = chosen[i] ? kept : SWITCH_DROPPED;
  }
  g_array_unref(state.guilty);
  g_array_unref(state.put_off);
  return ok;
}

bool search_minimize(const Search *search, SwitchState *states, GError **error) {
  return run_search(search, minimize, states, error);
}

bool search_isolate(const Search *search, SwitchState *states, GError **error) {
  return run_search(search, isolate_all, states, error);
}
