#include "compare/learning.h"

#include "compare/file_pairs.h"
#include "compare/mask_learning.h"
#include "compare/samples.h"
#include "compare/spreads.h"
#include "compare/text_scan.h"

#include <math.h>

/* Variation must stay well within the tolerance not to cross it in a later run. */
enum { TOLERANCE_MARGIN = 4 };

static const struct {
  Sighting sighting;
  const char *reason;
} kinds[RUNS_KIND_COUNT] = {[RUNS_OF_BASELINE] = {SEEN_IN_BASELINE, "varies"},
                            [RUNS_AT_OTHER_ADDRESS] = {SEEN_IN_BASELINE, "varies"},
                            [RUNS_OF_CANDIDATE] = {SEEN_IN_CANDIDATE, "varies"},
                            [RUNS_OF_VARIANT] = {SEEN_IN_VARIANT, "varies"},
                            [RUNS_WITH_JUMPING_CLOCK] = {SEEN_WITH_JUMPING_CLOCK, "clock"},
                            [RUNS_OF_MARKED_BASELINE] = {SEEN_IN_MARKED_BUILD, "build"},
                            [RUNS_OF_MARKED_CANDIDATE] = {SEEN_IN_MARKED_BUILD, "build"}};

typedef struct {
  Comparator *comparator;
  GArray *groups;
  const RunGroup *baseline, *candidate;
  Spreads *spreads;
  /* Sets of the hashes of files. */
  GHashTable *reworded, *deviating, *with_stray_lines;
  bool lacks_file;      /* one side does */
  bool deviates_finely; /* see is_coarse */
  Lesson lesson;
} Learning;

static void add_hash(GHashTable *set, guint64 hash) {
  g_hash_table_add(set, GSIZE_TO_POINTER(hash));
}

/* Calls `learn` with the first run and each other of the groups from `first` to `last`. */
static void for_each_repeat(Learning *learning, RunsKind first, RunsKind last,
                            void (*learn)(Learning *, const Repeat *, RunsKind)) {
  for (guint g = 0; g < learning->groups->len; g++) {
    const RunGroup *group = &g_array_index(learning->groups, RunGroup, g);
    for (guint i = 1; group->kind >= first && group->kind <= last && i < group->runs->len; i++) {
      const Observation *base = group->runs->pdata[0];
      const Observation *other = group->runs->pdata[i];
      /* A candidate that fails only at times is no excuse for itself. */
      if (group->kind == RUNS_OF_CANDIDATE && !run_status_equal(&base->status, &other->status))
        continue;
      g_autoptr(Alignment) runs = alignment_new(base, other);
      learn(learning,
            &(Repeat){learning->comparator, runs, kinds[group->kind].reason, group->set_aside},
            group->kind);
    }
  }
}

static void learn_names(Learning *learning, const Repeat *repeat, RunsKind kind) {
  if (kind <= RUNS_OF_CANDIDATE || !learning->lacks_file)
    learn_varying_names(repeat);
}

static void learn_order(Learning *learning, const Repeat *repeat, RunsKind kind) {
  if (kind <= RUNS_OF_CANDIDATE || !g_hash_table_size(learning->reworded))
    learn_varying_order(repeat);
}

static void learn_words(Learning *learning, const Repeat *repeat, RunsKind kind) {
  if (kind >= RUNS_OF_MARKED_BASELINE)
    learn_marked_text(repeat, kind == RUNS_OF_MARKED_CANDIDATE);
  else
    learn_varying_words(repeat, learning->reworded);
}

static bool note_rewording(const Change *change, void *context) {
  Learning *learning = context;
  learning->lacks_file |= !change->text && change->difference.mismatch;
  if (change->text && change->text->kind != TEXT_NUMBER)
    add_hash(learning->reworded, change->files->key);
  return true;
}

/* What only other experiments have moved is masked only where it cannot hide a deviation. */
static void learn_masks(Learning *learning) {
  for_each_repeat(learning, RUNS_OF_BASELINE, RUNS_OF_CANDIDATE, learn_names);
  for_each_repeat(learning, RUNS_OF_BASELINE, RUNS_OF_CANDIDATE, learn_order);
  for_each_repeat(learning, RUNS_OF_BASELINE, RUNS_OF_CANDIDATE, learn_words);
  for_each_repeat(learning, RUNS_OF_MARKED_BASELINE, RUNS_OF_MARKED_CANDIDATE, learn_words);
  if (!learning->candidate || learning->groups->len == 2)
    return;
  g_autoptr(Alignment) sides =
      alignment_new(learning->baseline->runs->pdata[0], learning->candidate->runs->pdata[0]);
  walk_files(&(Walk){learning->comparator, sides, .visit = note_rewording, .context = learning});
  for_each_repeat(learning, RUNS_OF_VARIANT, RUNS_WITH_JUMPING_CLOCK, learn_names);
  for_each_repeat(learning, RUNS_OF_VARIANT, RUNS_OF_VARIANT, learn_order);
  for_each_repeat(learning, RUNS_OF_VARIANT, RUNS_WITH_JUMPING_CLOCK, learn_words);
}

/* One comparison of two runs. */
typedef struct {
  Learning *learning;
  Sighting sighting;
  json_t *list;
  const Walk *walk;
} Sampling;

static bool is_repeat(const Sampling *sampling) {
  return sampling->sighting <= SEEN_IN_VARIANT;
}

static void take(const Sampling *sampling, const Change *change, Sample sample) {
  Learning *learning = sampling->learning;
  if (spreads_add(learning->spreads, &sample, sampling->sighting))
    spreads_add_example(learning->spreads, &sample,
                        set_aside_change(change, sampling->walk->alignment, NULL), sampling->list);
  learning->lesson.may_be_chance |=
      sampling->sighting == SEEN_DEVIATING && spreads_have(learning->spreads, &sample.position);
}

/* The numbers of a line that comes and goes vary without bound. */
static void take_line(const Sampling *sampling, const Change *change, int side) {
  const TextLine *line = &change->text->lines[side];
  take(sampling, change, sample_of_line(change->files, line));
  if (!is_repeat(sampling))
    return;
  add_hash(sampling->learning->with_stray_lines, change->files->key);
  TextChange text = {.lines = {*line, *line}};
  for (Span rest = line->compared; next_number(&rest, &text.numbers[0]); text.column++) {
    Sample sample = sample_of_numbers(change->files, &text);
    spreads_add(sampling->learning->spreads, &sample, sampling->sighting);
  }
}

static void take_words(const Sampling *sampling, const Change *change) {
  const FilePair *pair = change->files;
  size_t common = MIN(g_bytes_get_size(pair->contents[0]), g_bytes_get_size(pair->contents[1]));
  Change word = *change;
  for (size_t at = (size_t)change->index; at != NO_CHANGED_BYTE;) {
    word.index = (gint64)at;
    take(sampling, &word, at < common ? sample_of_word(pair, at) : sample_of_size(pair));
    size_t next = MIN(common, at + WORD_SIZE - at % WORD_SIZE);
    at = at < common ? next_changed_byte(sampling->walk, pair, next) : NO_CHANGED_BYTE;
  }
}

static void take_change(const Sampling *sampling, const Change *change) {
  /* A jumping clock may end the run early, and what is then missing is no timing. */
  bool may_be_cut = sampling->sighting == SEEN_WITH_JUMPING_CLOCK;
  if (change->kind == CHANGE_VALUE) {
    if (may_be_cut && !change->values[1].type)
      return;
    take(sampling, change, sample_of_values(change));
    if (change->difference.mismatch == MISMATCH_MISSING) {
      Sample count = sample_of_count(change->match);
      spreads_add(sampling->learning->spreads, &count, sampling->sighting);
    }
  } else if (change->kind == CHANGE_STATUS) {
    if (!may_be_cut)
      take(sampling, change, sample_of_status());
  } else if (!change->files->contents[0] || !change->files->contents[1]) {
    if (!may_be_cut || change->files->contents[1])
      take(sampling, change, sample_of_file(change->files));
  } else if (!change->text) {
    take_words(sampling, change);
  } else if (change->text->kind == TEXT_NUMBER) {
    take(sampling, change, sample_of_numbers(change->files, change->text));
  } else if (change->text->kind == TEXT_WORDING) {
    for (int side = may_be_cut; side < 2; side++)
      if (change->text->lines[side].number)
        take_line(sampling, change, side);
  }
}

static bool is_integer(const Change *change) {
  return change->kind == CHANGE_VALUE &&
         bmoa_is_integer(MAX(change->values[0].type, change->values[1].type));
}

/* Whether it has so few likely values that two runs of each side may agree by chance: a word, a
 * count, a coarse timing, or a share such as 100 * t / t, which is round in most runs. */
static bool is_coarse(const Change *change) {
  enum { FEW_CHARACTERS = 7, FEW_ULPS = 4 };
  if (change->text)
    return MIN(change->text->numbers[0].size, change->text->numbers[1].size) <= FEW_CHARACTERS;
  if (change->kind != CHANGE_VALUE || is_integer(change))
    return change->kind != CHANGE_BYTES;
  long double sizes[] = {value_approximate(change->values[0]),
                         value_approximate(change->values[1])};
  return change->difference.ulps > 0 && change->difference.ulps <= FEW_ULPS &&
         (sizes[0] == truncl(sizes[0]) || sizes[1] == truncl(sizes[1]));
}

static void note_deviation(Learning *learning, const Change *change, const Observation *base) {
  Lesson *lesson = &learning->lesson;
  bool coarse = is_coarse(change);
  bool may_vary = base->reads_clock || base->concurrent || !spreads_are_empty(learning->spreads);
  lesson->deviates = true;
  lesson->may_describe_build |= change->text || is_integer(change);
  lesson->may_be_chance |= base->threaded || (may_vary && coarse);
  learning->deviates_finely |= !coarse;
  if (change->files)
    add_hash(learning->deviating, change->files->key);
}

static bool visit_change(const Change *change, void *context) {
  const Sampling *sampling = context;
  if (change->tolerated)
    return true;
  if (sampling->sighting == SEEN_DEVIATING)
    note_deviation(sampling->learning, change, sampling->walk->alignment->base);
  if (sampling->sighting != SEEN_IN_MARKED_BUILD)
    take_change(sampling, change);
  else if (is_integer(change) && !change->difference.mismatch &&
           differs_by_mark(value_approximate(change->values[0]),
                           value_approximate(change->values[1])))
    take(sampling,
         &(Change){CHANGE_VALUE, .name = change->name, change->index, .match = change->match,
                   .values = {change->values[0]}},
         sample_of_values(change));
  return true;
}

static void sample_runs(Learning *learning, const Alignment *runs, Sighting sighting,
                        json_t *list) {
  Tolerance tolerance = learning->comparator->tolerance;
  if (sighting != SEEN_DEVIATING)
    tolerance =
        (Tolerance){tolerance.absolute / TOLERANCE_MARGIN, tolerance.relative / TOLERANCE_MARGIN,
                    tolerance.ulps / TOLERANCE_MARGIN};
  Sampling sampling = {learning, sighting, list, NULL};
  Walk walk = {learning->comparator, runs,      tolerance,
               visit_change,         &sampling, .allows_nothing = sighting != SEEN_DEVIATING};
  sampling.walk = &walk;
  walk_changes(&walk);
  spreads_end_comparison(learning->spreads, sighting);
  observation_release_pages(runs->base);
  observation_release_pages(runs->other);
}

static void sample_repeat(Learning *learning, const Repeat *repeat, RunsKind kind) {
  sample_runs(learning, repeat->runs, kinds[kind].sighting, repeat->list);
}

static void sample_across(Learning *learning, const Observation *base, guint candidate_run,
                          Sighting sighting) {
  g_autoptr(Alignment) runs = alignment_new(base, learning->candidate->runs->pdata[candidate_run]);
  sample_runs(learning, runs, sighting, learning->candidate->set_aside);
}

static void sample_across_clocks(Learning *learning, const Repeat *repeat,
                                 RunsKind kind G_GNUC_UNUSED) {
  sample_across(learning, repeat->runs->other, 0, SEEN_ACROSS_CLOCKS);
}

static void judge_sides(Learning *learning) {
  const Observation *base = learning->baseline->runs->pdata[0];
  for (guint i = 0;
       i < learning->candidate->runs->len && spreads_need(learning->spreads, SEEN_ACROSS); i++)
    sample_across(learning, base, i, SEEN_ACROSS);
  if (spreads_need(learning->spreads, SEEN_ACROSS_CLOCKS))
    for_each_repeat(learning, RUNS_WITH_JUMPING_CLOCK, RUNS_WITH_JUMPING_CLOCK,
                    sample_across_clocks);
  spreads_allow_variation(learning->spreads, &learning->comparator->variation);
  sample_across(learning, base, 0, SEEN_DEVIATING);
  learning->lesson.may_be_chance |= learning->lesson.deviates && !learning->deviates_finely;
  learning->lesson.is_marginal = spreads_are_marginal(learning->spreads);
}

/* Threads and processes may interleave, and tear, their lines in ever new ways. */
static void allow_agreeing_files(Learning *learning) {
  const Observation *base = learning->baseline->runs->pdata[0];
  Variation *variation = &learning->comparator->variation;
  g_autoptr(GArray) pairs = pair_files(base, learning->candidate->runs->pdata[0], variation->names,
                                       learning->comparator->run_words);
  for (guint i = 0; i < pairs->len; i++) {
    guint64 key = g_array_index(pairs, PathPair, i).key;
    if (!g_hash_table_contains(learning->deviating, GSIZE_TO_POINTER(key)) &&
        (g_hash_table_contains(learning->with_stray_lines, GSIZE_TO_POINTER(key)) ||
         variation_spot(variation, hash_number(key, SPOT_ORDER))))
      variation_add_spot(variation, hash_number(key, SPOT_WHOLE));
  }
}

Lesson comparator_learn(Comparator *comparator, GArray *groups) {
  g_autoptr(Spreads) spreads = spreads_new();
  g_autoptr(GHashTable) reworded = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) deviating = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) with_stray_lines = g_hash_table_new(NULL, NULL);
  Learning learning = {comparator, groups,    .spreads = spreads,
                       reworded,   deviating, with_stray_lines};
  for (guint i = 0; i < groups->len; i++) {
    const RunGroup *group = &g_array_index(groups, RunGroup, i);
    json_array_clear(group->set_aside);
    if (group->kind == RUNS_OF_BASELINE || group->kind == RUNS_OF_CANDIDATE)
      *(group->kind == RUNS_OF_BASELINE ? &learning.baseline : &learning.candidate) = group;
  }
  variation_clear(&comparator->variation);
  comparator->variation = variation_new();
  if (!learning.baseline)
    return learning.lesson;
  learn_masks(&learning);
  for_each_repeat(&learning, 0, RUNS_KIND_COUNT, sample_repeat);
  if (learning.candidate) {
    judge_sides(&learning);
    allow_agreeing_files(&learning);
  }
  spreads_allow_agreement(spreads, &comparator->variation);
  for (guint i = 0; i < groups->len; i++)
    run_group_sort_list(&g_array_index(groups, RunGroup, i));
  return learning.lesson;
}
