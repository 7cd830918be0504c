/* The search is a pure function of the answers so far, and starts over whenever there are more.
 * Each phase returns false if it lacks an answer, having asked for all that it can foresee.
 *
 * Bisection releases one range at a time from the full set, so its questions are independent of
 * each other. It misses switches that act only together, so its result is checked and, if need be,
 * completed. Last, the survivors are tried again. */
#include "search/minimize.h"

#include "support/parallel.h"

/* Up to this many survivors are also dropped in pairs, as effects of one size may cancel. */
enum { MAX_FOR_PAIRS = 5 };
/* Where most splits leave an effect in both halves, short ranges are cheaper one by one. */
enum { MIN_SPLITS_TO_JUDGE = 3, MAX_SHORT_RANGE = 12, TINY_RANGE = 3 };
/* Among up to this many switches, a few samples tell whether bisection can save anything. */
enum { MAX_SAMPLED = 48, SAMPLES = 4 };

static const double not_known = -1;

struct Search {
  unsigned count;
  SearchMethod method;
  bool *likely;
  GHashTable *answers; /* GBytes of a choice -> its effect, which may be not_known */
  GPtrArray *questions;
  bool restores;
  bool *chosen;   /* once it `restores`, this never lets a deviation through */
  bool *isolated; /* bisection blames these */
};

/* Places among the switches that bisection started with. */
typedef struct {
  unsigned begin, end;
  double effect; /* of releasing them */
} Range;

typedef struct {
  Search *search;
  GArray *switches; /* of unsigned */
  GArray *guilty;   /* of Range: known to have an effect, and still to be split */
  GArray *put_off;  /* of Range: not measured, since their sibling had all of the parent's effect */
  unsigned splits, splits_with_two_effects;
} Bisection;

static double ask(Search *search, const bool *chosen) {
  g_autoptr(GBytes) key = g_bytes_new_static(chosen, search->count);
  const double *known = g_hash_table_lookup(search->answers, key);
  if (known)
    return *known;
  search_answer(search, chosen, not_known);
  g_ptr_array_add(search->questions, g_memdup2(chosen, MAX(search->count, 1)));
  return not_known;
}

static bool has_all_answers(const Search *search) {
  return search->questions->len == 0;
}

/* Takes `chosen` as the new choice if it lets no deviation through. */
static bool try_choice(Search *search, const bool *chosen) {
  bool taken = ask(search, chosen) == 0;
  if (taken)
    memmove(search->chosen, chosen, search->count);
  return taken;
}

static bool *copy_without(const Search *search, const GArray *switches, unsigned begin,
                          unsigned end) {
  bool *chosen = g_memdup2(search->chosen, search->count);
  for (unsigned i = begin; i < end; i++)
    chosen[g_array_index(switches, unsigned, i)] = false;
  return chosen;
}

static GArray *switches_in(const Search *search, const bool *set, const bool *except) {
  GArray *switches = g_array_new(FALSE, FALSE, sizeof(unsigned));
  for (unsigned i = 0; i < search->count; i++)
    if (set[i] && !(except && except[i]))
      g_array_append_val(switches, i);
  return switches;
}

static double measure(Bisection *state, unsigned begin, unsigned end) {
  g_autofree bool *chosen = copy_without(state->search, state->switches, begin, end);
  Range range = {begin, end, ask(state->search, chosen)};
  if (range.effect > 0)
    g_array_append_val(state->guilty, range);
  return range.effect;
}

static void split(Bisection *state, Range parent) {
  unsigned middle = (parent.begin + parent.end) / 2;
  Range right = {middle, parent.end, parent.effect};
  double left = measure(state, parent.begin, middle);
  state->splits++;
  if (left == 0)
    g_array_append_val(state->guilty, right);
  else if (left == parent.effect && state->search->method == SEARCH_MINIMAL)
    g_array_append_val(state->put_off, right);
  else if (left > 0)
    state->splits_with_two_effects += measure(state, middle, parent.end) > 0;
}

static int by_falling_effect(gconstpointer a, gconstpointer b) {
  const Range *x = a;
  const Range *y = b;
  return (x->effect < y->effect) - (x->effect > y->effect);
}

static bool bisect(Bisection *state) {
  while (state->guilty->len && has_all_answers(state->search)) {
    g_autoptr(GArray) level = state->guilty;
    state->guilty = g_array_new(FALSE, FALSE, sizeof(Range));
    g_array_sort(level, by_falling_effect);
    bool is_dense =
        state->splits >= MIN_SPLITS_TO_JUDGE && 2 * state->splits_with_two_effects > state->splits;
    for (guint i = 0; i < level->len; i++) {
      Range range = g_array_index(level, Range, i);
      if (range.end - range.begin == 1)
        state->search->isolated[g_array_index(state->switches, unsigned, range.begin)] = true;
      else if (range.end - range.begin > (is_dense ? MAX_SHORT_RANGE : TINY_RANGE))
        split(state, range);
      else
        for (unsigned at = range.begin; at < range.end; at++)
          measure(state, at, at + 1);
    }
  }
  return has_all_answers(state->search);
}

/* Whether all samples but one at most have an effect alone. */
static bool most_have_effects(Search *search, const GArray *switches) {
  if (switches->len <= MAX_SHORT_RANGE || switches->len > MAX_SAMPLED)
    return false;
  unsigned misses = 0;
  for (unsigned i = 0; i < SAMPLES && i - misses < SAMPLES - 1 && misses < 2; i++) {
    unsigned at = (2 * i + 1) * switches->len / (2 * SAMPLES);
    g_autofree bool *chosen = copy_without(search, switches, at, at + 1);
    misses += ask(search, chosen) <= 0;
  }
  return misses < 2;
}

/* Goes on until the switches that it blames suffice, or it has no range left. */
static bool isolate(Search *search) {
  g_autoptr(GArray) switches = switches_in(search, search->chosen, NULL);
  Bisection state = {search,
                     switches,
                     g_array_new(FALSE, FALSE, sizeof(Range)),
                     g_array_new(FALSE, FALSE, sizeof(Range)),
                     0,
                     0};
  if (search->method == SEARCH_SINGLES && most_have_effects(search, switches))
    for (unsigned at = 0; at < switches->len; at++)
      measure(&state, at, at + 1);
  else if (switches->len && has_all_answers(search))
    measure(&state, 0, switches->len);
  while (bisect(&state) && state.put_off->len && ask(search, search->isolated) > 0) {
    for (guint i = 0; i < state.put_off->len; i++)
      measure(&state, g_array_index(state.put_off, Range, i).begin,
              g_array_index(state.put_off, Range, i).end);
    g_array_set_size(state.put_off, 0);
  }
  g_array_unref(state.guilty);
  g_array_unref(state.put_off);
  return has_all_answers(search);
}

/* Bisection infers some effects from those of other ranges. */
static bool confirm_singles(Search *search) {
  g_autoptr(GArray) switches = switches_in(search, search->isolated, NULL);
  for (guint i = 0; i < switches->len; i++) {
    g_autofree bool *chosen = copy_without(search, switches, i, i + 1);
    search->isolated[g_array_index(switches, unsigned, i)] = ask(search, chosen) > 0;
  }
  return has_all_answers(search);
}

/* Drops what it can of the switches that bisection cleared, one range after another. */
static bool drop_in_turn(Search *search) {
  g_autoptr(GArray) switches = switches_in(search, search->chosen, search->isolated);
  unsigned width = switches->len;
  for (unsigned begin = 0; begin < switches->len && has_all_answers(search);) {
    unsigned end = MIN(switches->len, begin + width);
    g_autofree bool *chosen = copy_without(search, switches, begin, end);
    bool taken = try_choice(search, chosen);
    width = taken ? 2 * (end - begin) : (end - begin + 1) / 2;
    if (taken || end - begin == 1)
      begin = end;
  }
  return has_all_answers(search);
}

static bool drop_a_pair(Search *search, const GArray *survivors, const double *effects) {
  for (guint i = 0; i < survivors->len; i++) {
    for (guint j = i + 1; j < survivors->len; j++) {
      if (effects[i] != effects[j])
        continue;
      g_autofree bool *chosen = copy_without(search, survivors, i, i + 1);
      chosen[g_array_index(survivors, unsigned, j)] = false;
      if (try_choice(search, chosen))
        return true;
    }
  }
  return false;
}

/* Returns whether it dropped one. They are dropped in turn, as they may stand in for each other. */
static bool drop_a_survivor(Search *search) {
  g_autoptr(GArray) survivors = switches_in(search, search->chosen, NULL);
  g_autofree double *effects = g_new(double, survivors->len);
  for (guint i = 0; i < survivors->len; i++) {
    g_autofree bool *chosen = copy_without(search, survivors, i, i + 1);
    effects[i] = ask(search, chosen);
    if (effects[i] == 0 && has_all_answers(search))
      return try_choice(search, chosen);
  }
  return has_all_answers(search) && survivors->len <= MAX_FOR_PAIRS &&
         drop_a_pair(search, survivors, effects);
}

static void replay(Search *search) {
  memset(search->chosen, true, search->count);
  memset(search->isolated, false, search->count);
  search->restores = (search->likely && try_choice(search, search->likely)) ||
                     (has_all_answers(search) && try_choice(search, search->chosen));
  if (!search->restores || !isolate(search))
    return;
  if (search->method == SEARCH_SINGLES) {
    if (confirm_singles(search))
      memcpy(search->chosen, search->isolated, search->count);
    return;
  }
  for (bool goes_on = drop_in_turn(search); goes_on && search->method == SEARCH_MINIMAL;)
    goes_on = drop_a_survivor(search) && has_all_answers(search);
}

Search *search_new(unsigned count, const bool *likely, SearchMethod method) {
  /* One more, so that no array is NULL. */
  Search search = {
      count,
      method,
      likely ? g_memdup2(likely, count) : NULL,
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free),
      g_ptr_array_new_with_free_func(g_free),
      false,
      g_new0(bool, count + 1),
      g_new0(bool, count + 1)};
  return g_memdup2(&search, sizeof search);
}

void search_free(Search *search) {
  g_free(search->likely);
  g_hash_table_unref(search->answers);
  g_ptr_array_unref(search->questions);
  g_free(search->chosen);
  g_free(search->isolated);
  g_free(search);
}

static gboolean is_open(gpointer key G_GNUC_UNUSED, gpointer effect, gpointer data G_GNUC_UNUSED) {
  return *(double *)effect < 0;
}

const GPtrArray *search_questions(Search *search) {
  g_hash_table_foreach_remove(search->answers, is_open, NULL);
  g_ptr_array_set_size(search->questions, 0);
  replay(search);
  return search->questions;
}

void search_answer(Search *search, const bool *chosen, double effect) {
  g_hash_table_insert(search->answers, g_bytes_new(chosen, search->count),
                      g_memdup2(&effect, sizeof effect));
}

SwitchState search_state(const Search *search, unsigned index) {
  if (!search->chosen[index])
    return SWITCH_DROPPED;
  return has_all_answers(search) || search->isolated[index] ? SWITCH_NEEDED : SWITCH_UNDECIDED;
}

bool search_restores(const Search *search) {
  return search->restores;
}

bool deadline_has_passed(gint64 deadline) {
  return deadline && g_get_monotonic_time() > deadline;
}

typedef struct {
  const GPtrArray *questions;
  double *effects;
  SearchProbe probe;
  void *data;
  gint64 deadline;
} Round;

static bool answer_one(unsigned index, void *data, GError **error) {
  const Round *round = data;
  round->effects[index] = not_known;
  return deadline_has_passed(round->deadline) ||
         round->probe(round->questions->pdata[index], &round->effects[index], round->data, error);
}

bool search_run(Search *search, SearchProbe probe, void *data, gint64 deadline, GError **error) {
  for (const GPtrArray *questions;
       (questions = search_questions(search))->len && !deadline_has_passed(deadline);) {
    g_autofree double *effects = g_new(double, questions->len);
    if (!parallel_for(questions->len, answer_one,
                      &(Round){questions, effects, probe, data, deadline}, error))
      return false;
    for (guint i = 0; i < questions->len; i++)
      search_answer(search, questions->pdata[i], effects[i]);
  }
  return true;
}

typedef struct {
  unsigned count;
  const bool *found;
  SearchComparison compare;
  void *data;
} Guessing;

/* To release a switch from this search is to throw it. */
static bool throw_released(const bool *chosen, double *effect, void *data, GError **error) {
  const Guessing *guessing = data;
  g_autofree bool *thrown = g_new(bool, guessing->count + 1);
  for (unsigned i = 0; i < guessing->count; i++)
    thrown[i] = guessing->found[i] || !chosen[i];
  bool differ = false;
  bool compared = guessing->compare(guessing->found, thrown, &differ, guessing->data, error);
  *effect = differ;
  return compared;
}

bool *search_guess(unsigned count, SearchProbe probe, SearchComparison compare, void *data,
                   gint64 deadline, GError **error) {
  g_autofree bool *found = g_new0(bool, count + 1);
  for (bool goes_on = true; goes_on;) {
    g_autoptr(Search) search = search_new(count, NULL, SEARCH_SINGLES);
    if (!search_run(search, throw_released, &(Guessing){count, found, compare, data}, deadline,
                    error))
      return NULL;
    bool grew = false;
    for (unsigned i = 0; i < count; i++) {
      grew |= search->chosen[i] && !found[i];
      found[i] |= search->chosen[i];
    }
    double effect = 0;
    if (grew && !deadline_has_passed(deadline) && !probe(found, &effect, data, error))
      return NULL;
    goes_on = effect > 0;
  }
  return g_steal_pointer(&found);
}
