#include "divergence/replay.h"

#include "divergence/first.h"
#include "support/progress.h"

#include <sys/statvfs.h>

enum { MAX_REPLAYS = 32 };
/* For the full entries of each replay, and for the short ones of all. */
enum { MAX_FULL_BYTES = 16 << 20, MAX_SHORT_BYTES = 400 << 20 };

typedef struct {
  const TracedPair *pair;
  Replays *result;
  guint64 *limits;    /* for each site */
  guint64 short_room; /* in bytes */
  bool knows_noise;
  Trace *survey; /* the receiver's, with the replays so far; NULL while there are none */
} Search;

static SideIndex receiver_of(const Search *search) {
  return other_side(search->pair->donor);
}

static Traces latest_surveys(const Search *search) {
  Traces surveys = *search->pair->surveys;
  if (search->survey)
    surveys.of[receiver_of(search)] = search->survey;
  return surveys;
}

/* `nearer` has more of the donor's results than `farther`. */
static bool differ(const Search *search, const Trial *nearer, const Trial *farther) {
  return search->pair->donor == BASELINE ? runs_differ(search->pair, nearer, farther)
                                         : runs_differ(search->pair, farther, nearer);
}

static Trial *try_replays(const Search *search, const GPtrArray *replays, GError **error) {
  if (!replays->len)
    return trial_ref(search->pair->surveys->of[receiver_of(search)]->trial);
  g_autoptr(Order) order = order_new(search->pair, replays);
  return order_try(order, receiver_of(search), error);
}

static bool learn_noise(Search *search, GError **error) {
  SideIndex donor = search->pair->donor;
  g_autoptr(Order) order = order_survey(search->pair, NULL);
  order->repeat = 1;
  /* What two sides agree on is no noise. */
  for (unsigned site = 1; site < order->head.site_count; site++)
    if (!totals_differ(trace_total(search->pair->surveys->of[BASELINE], site),
                       trace_total(search->pair->surveys->of[CANDIDATE], site)))
      order->sites[site].flags &= ~BMOA_ORDER_DIGEST;
  g_autoptr(Trace) again = order_run(order, donor, error);
  if (again)
    limit_to_repeatable(search->pair->sites, &(Traces){{search->pair->surveys->of[donor], again}},
                        search->limits);
  search->knows_noise = true;
  return again != NULL;
}

/* What a side does not even repeat, such as a timing, is passed over without a replay. */
static GArray *next_mismatches(Search *search, GError **error) {
  Traces surveys = latest_surveys(search);
  for (;;) {
    g_autoptr(GArray) found =
        first_mismatches(search->pair, search->result->replays, &surveys, search->limits, error);
    const TraceMismatch *first = array_start(found);
    if (!first || search->knows_noise || mismatch_is_self_evident(search->pair->sites, first))
      return g_steal_pointer(&found);
    if (!learn_noise(search, error))
      return NULL;
    if (first->execution <= search->limits[first->site])
      return g_steal_pointer(&found);
  }
}

/* A run that takes much of a small disk would be stopped. */
static guint64 room_for_short_entries(const TracedPair *pair) {
  struct statvfs disk;
  bool is_known = statvfs(pair->surveys->of[pair->donor]->trial->folder, &disk) == 0;
  return is_known && disk.f_blocks ? MIN(disk.f_bavail * disk.f_frsize / 8, MAX_SHORT_BYTES)
                                   : MAX_SHORT_BYTES;
}

/* It leaves half of the room for short entries to later replays. */
static Replay *plan_replay(Search *search, const TraceMismatch *mismatch) {
  Total total = trace_total(search->pair->surveys->of[search->pair->donor], mismatch->site);
  Shape shape = site_at(search->pair->sites, mismatch->site)->result;
  unsigned streams = MAX(total.streams, 1);
  guint64 full = MAX_FULL_BYTES / bmoa_full_entry_bytes(shape_bytes(shape)) / streams;
  guint64 row = bmoa_short_entry_bytes(shape.lanes) * streams;
  guint64 start = total.most <= full ? 0 : MIN(mismatch->execution - 1, total.most);
  guint64 length = MIN(total.most - start, full + (search->short_room / 2 / row));
  Replay replay = {.first = *mismatch,
                   .tape = {start, start + length},
                   .full_entries = full,
                   .is_whole = start + length == total.most};
  search->short_room -= (length - MIN(length, full)) * row;
  return g_memdup2(&replay, sizeof replay);
}

static bool add_replays(Search *search, const GArray *mismatches, GError **error) {
  GPtrArray *replays = search->result->replays;
  guint known = replays->len;
  g_autoptr(Order) order = order_new(search->pair, NULL);
  FOR_EACH (const TraceMismatch, mismatch, mismatches) {
    if (replays->len == MAX_REPLAYS)
      break;
    Replay *replay = plan_replay(search, mismatch);
    g_ptr_array_add(replays, replay);
    order_record(order, replay);
    search->limits[mismatch->site] = 0;
  }
  g_autoptr(Trial) recording = order_try(order, search->pair->donor, error);
  for (guint i = known; recording && i < replays->len; i++)
    ((Replay *)replays->pdata[i])->recording = trial_ref(recording);
  return recording != NULL;
}

/* Whether every thread that runs the site does the same there. */
static bool is_redundant(const Trace *trace, unsigned site) {
  const BmoaTally *first = NULL;
  FOR_EACH (const Stream, stream, trace->streams) {
    const BmoaTally *tally = &stream->tallies[site];
    first = first || !bmoa_count(tally) ? first : tally;
    if (bmoa_count(tally) && tally->digest != first->digest)
      return false;
  }
  return true;
}

/* Whether the site's executions are the same ones on both sides, now that the replays are on. */
static bool is_in_step(const Search *search, unsigned site) {
  Traces surveys = latest_surveys(search);
  Total base = trace_total(surveys.of[BASELINE], site);
  Total changed = trace_total(surveys.of[CANDIDATE], site);
  if (base.streams == changed.streams)
    return base.count == changed.count;
  return base.most == changed.most && is_redundant(search->pair->surveys->of[BASELINE], site) &&
         is_redundant(search->pair->surveys->of[CANDIDATE], site);
}

/* Also notes if the short entries did not do. */
static bool has_run_out(const Search *search, Replay *replay) {
  Total given = trace_total(search->pair->surveys->of[search->pair->donor], replay->first.site);
  Total taken = trace_total(search->survey, replay->first.site);
  replay->is_whole &= !taken.is_too_far;
  return !replay->is_whole && given.digest != taken.digest;
}

static const char *obstacle_to(const Search *search) {
  const GPtrArray *replays = search->result->replays;
  bool is_short = false;
  for (guint i = 0; i < replays->len; i++)
    is_short |= has_run_out(search, replays->pdata[i]);
  if (is_short)
    return "a site differs in too many executions to replay them all";
  if (search->pair->deadline && g_get_monotonic_time() > search->pair->deadline)
    return "the time budget ended the search";
  return replays->len == MAX_REPLAYS ? "there are too many sites to replay" : NULL;
}

static bool only_text_and_integers_differ(const json_t *description) {
  const json_t *outputs = json_object_get(description, "outputs");
  for (size_t i = 0; i < json_array_size(outputs); i++) {
    const json_t *output = json_array_get(outputs, i);
    if (g_strcmp0(json_get_text(output, "kind"), "text") != 0 &&
        !bmoa_is_integer(type_from_name(json_get_text(output, "type"))))
      return false;
  }
  return json_get_int(description, "deviating") == (int)json_array_size(outputs);
}

static bool agree_in_numbers(const Search *search) {
  Traces surveys = latest_surveys(search);
  g_autoptr(json_t) description = traces_describe(search->pair, &surveys);
  g_autoptr(json_t) before = traces_describe(search->pair, search->pair->surveys);
  return only_text_and_integers_differ(description) &&
         json_get_int(description, "deviating") < json_get_int(before, "deviating");
}

static bool replay_all(Search *search, GError **error) {
  Replays *result = search->result;
  const Trial *wanted = search->pair->surveys->of[search->pair->donor]->trial;
  while ((result->obstacle = obstacle_to(search)) == NULL) {
    g_autoptr(GArray) found = next_mismatches(search, error);
    if (found && !found->len) {
      result->is_exhausted = true;
      result->confirms = agree_in_numbers(search);
      result->obstacle = result->confirms
                             ? "some text or integers differ through no floating-point operation"
                             : "what is left passes through no traced operation";
      return true;
    }
    if (!found || !add_replays(search, found, error))
      return false;
    g_clear_pointer(&result->last, trial_unref);
    g_clear_pointer(&search->survey, trace_free);
    g_autoptr(Order) order = order_new(search->pair, result->replays);
    search->survey = order_run(order, receiver_of(search), error);
    if (!search->survey)
      return false;
    result->last = trial_ref(search->survey->trial);
    result->confirms = !differ(search, wanted, result->last);
    if (result->confirms)
      return true;
    progress_step("tracing on after %u differing operations", result->replays->len);
    g_autoptr(Order) survey = order_survey(search->pair, result->replays);
    trace_free(search->survey);
    search->survey = order_run(survey, receiver_of(search), error);
    if (!search->survey)
      return false;
  }
  return true;
}

/* A replay that cannot see all of its operands forces its results on a run that has gone another
 * way. How far that run's outputs then move says nothing of the site. */
static void set_runs(const Search *search, Entry *entry, Trial *nearer, Trial *farther) {
  const GPtrArray *replays = search->result->replays;
  for (guint i = 0; i < replays->len; i++)
    if (!mismatch_is_self_evident(search->pair->sites, &((Replay *)replays->pdata[i])->first))
      return;
  entry->runs[search->pair->donor] = trial_ref(nearer);
  entry->runs[receiver_of(search)] = trial_ref(farther);
}

/* Drops the replay from `kept` unless the outputs of `last` need it. */
static bool try_without(const Search *search, Entry *entry, GPtrArray *kept, GError **error) {
  Trial *last = search->result->last;
  g_ptr_array_remove(kept, (gpointer)entry->replay);
  g_autoptr(Trial) without = try_replays(search, kept, error);
  entry->is_needed = without && differ(search, last, without);
  if (entry->is_needed)
    g_ptr_array_add(kept, (gpointer)entry->replay);
  if (entry->is_needed && kept->len > 1)
    set_runs(search, entry, last, without);
  return without != NULL;
}

/* A later replay may hide that this one matters. Where its tape ends early, only a disturbance can
 * tell. */
static bool try_alone(const Search *search, Entry *entry, GError **error) {
  g_autoptr(GPtrArray) alone = g_ptr_array_new();
  g_autoptr(Order) order = order_new(search->pair, alone);
  if (entry->replay->is_whole)
    g_ptr_array_add(alone, (gpointer)entry->replay);
  else
    order->sites[entry->replay->first.site].flags |= BMOA_ORDER_DISTURB;
  Trial *plain = search->pair->surveys->of[receiver_of(search)]->trial;
  g_autoptr(Trial) changed = order_try(order, receiver_of(search), error);
  entry->matters = changed && differ(search, changed, plain);
  if (entry->matters && entry->replay->is_whole)
    set_runs(search, entry, changed, plain);
  return changed != NULL;
}

static void entry_clear(gpointer data) {
  Entry *entry = data;
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    g_clear_pointer(&entry->runs[side], trial_unref);
}

static bool find_entries(const Search *search, GError **error) {
  const GPtrArray *replays = search->result->replays;
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  g_ptr_array_extend(kept, (GPtrArray *)replays, NULL, NULL);
  for (guint i = 0; i < replays->len; i++) {
    const Replay *replay = replays->pdata[i];
    Entry entry = {.replay = replay};
    if (!try_without(search, &entry, kept, error))
      return false;
    bool is_sound = mismatch_is_self_evident(search->pair->sites, &replay->first) ||
                    is_in_step(search, replay->first.site);
    /* A replay out of step moves the outputs too, but for no reason of the program's. */
    entry.matters = entry.is_needed && (is_sound || search->result->confirms);
    if (!entry.is_needed && is_sound && !try_alone(search, &entry, error))
      return false;
    if (entry.matters || is_sound)
      g_array_append_val(search->result->entries, entry);
    else
      entry_clear(&entry);
  }
  return true;
}

static void replay_free(gpointer data) {
  g_clear_pointer(&((Replay *)data)->recording, trial_unref);
  g_free(data);
}

Replays *replays_find(const TracedPair *pair, GError **error) {
  g_autoptr(Replays) result = g_new0(Replays, 1);
  result->replays = g_ptr_array_new_with_free_func(replay_free);
  result->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_array_set_clear_func(result->entries, entry_clear);
  g_autofree guint64 *limits = site_limits_new(pair->sites, ALL_EXECUTIONS);
  Search search = {
      .pair = pair, .result = result, .limits = limits, .short_room = room_for_short_entries(pair)};
  bool done = replay_all(&search, error) && find_entries(&search, error);
  trace_free(search.survey);
  return done ? g_steal_pointer(&result) : NULL;
}

bool replay_find_again(const TracedPair *pair, const GPtrArray *earlier, TraceMismatch *first,
                       GError **error) {
  g_autoptr(Order) order = order_survey(pair, earlier);
  for (unsigned site = 1; site < order->head.site_count; site++)
    if (site != first->site)
      order->sites[site].flags = (order->sites[site].flags & ~BMOA_ORDER_DIGEST) | BMOA_ORDER_COUNT;
  g_autoptr(Trace) survey = order_run(order, other_side(pair->donor), error);
  Traces both = *pair->surveys;
  both.of[other_side(pair->donor)] = survey;
  g_autofree guint64 *limits = site_limits_new(pair->sites, 0);
  limits[first->site] = ALL_EXECUTIONS;
  g_autoptr(GArray) found = survey ? first_mismatches(pair, earlier, &both, limits, error) : NULL;
  if (array_start(found))
    *first = g_array_index(found, TraceMismatch, 0);
  return found != NULL;
}

void replays_free(Replays *replays) {
  g_array_unref(replays->entries);
  g_ptr_array_unref(replays->replays);
  g_clear_pointer(&replays->last, trial_unref);
  g_free(replays);
}
