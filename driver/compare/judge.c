#include "compare/judge.h"

#include "compare/checks.h"
#include "compare/passed_on.h"
#include "compare/reference.h"
#include "compare/samples.h"

/* A stable reference is another program, whose formats may differ: its ids must do. */
static void match_by_id(Alignment *alignment) {
  g_autoptr(GHashTable) spare = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = alignment->matches->len; i-- > 0;) {
    Match *match = alignment->matches->pdata[i];
    if (!match->base) {
      g_hash_table_insert(spare, match->other->id, (gpointer)match->other);
    } else if (!match->other && !match->partners && !match->base->site.shared) {
      match->other = g_hash_table_lookup(spare, match->base->id);
      match->lines_up = match->other && match->other->count == match->base->count;
    }
  }
}

/* Values come first. Text is left out, as each Fortran runtime has its own layout. */
static bool continue_while_values_agree(const Change *change, void *differs) {
  if (!change->match)
    return false;
  *(bool *)differs = !change_is_unseen_value(change);
  return !*(bool *)differs;
}

static bool stand_in_differs(const Judge *judge) {
  size_t strict = checks_find(judge->references, judge->count, CHECK_STRICT);
  if (strict == judge->count)
    return true;
  g_autoptr(Alignment) alignment =
      alignment_new(judge->references[strict].run, judge->references[judge->stand_in].run);
  bool differs = false;
  walk_changes(&(Walk){judge->comparator, alignment, .visit = continue_while_values_agree,
                       .context = &differs});
  return differs;
}

static void doubt_stand_in(Judge *judge) {
  for (size_t i = 0; i < judge->count; i++)
    if (i == judge->stand_in || judge->references[i].kind != REFERENCE_STABLE)
      judge->problems[i] = REASON_STAND_IN;
}

void judge_init(Judge *judge, const Comparator *comparator, const Observation *base,
                const Reference *references, size_t count) {
  size_t skipped = count > MAX_REFERENCES ? count - MAX_REFERENCES : 0;
  *judge = (Judge){.comparator = comparator, .count = count - skipped};
  judge->references = count ? references + skipped : NULL;
  for (size_t i = 0; i < judge->count; i++) {
    const Observation *run = judge->references[i].run;
    judge->alignments[i] = alignment_new(base, run);
    judge->problems[i] = observation_was_stopped(run) ? REASON_REFERENCE_STOPPED : REASON_NONE;
    if (judge->references[i].kind == REFERENCE_STABLE && !judge->references[i].check)
      match_by_id(judge->alignments[i]);
  }
  judge->stand_in = checks_find(judge->references, judge->count, CHECK_STAND_IN);
  if (judge->stand_in < judge->count && !judge->problems[judge->stand_in] &&
      stand_in_differs(judge))
    doubt_stand_in(judge);
}

void judge_clear(Judge *judge) {
  judge_release_pages(judge);
  for (size_t i = 0; i < judge->count; i++)
    alignment_free(judge->alignments[i]);
}

void judge_release_pages(const Judge *judge) {
  for (size_t i = 0; i < judge->count; i++)
    observation_release_pages(judge->references[i].run);
}

/* Whether integers look like the indices of rows rather than like results. */
static bool counts_upwards(const Series *series) {
  enum { EXAMINED = 64 };
  for (size_t i = 1; i < MIN(series->count, EXAMINED); i++)
    if ((gint64)series_element(series, i).value.low <=
        (gint64)series_element(series, i - 1).value.low)
      return false;
  return true;
}

void judge_take_up(Judge *judge, const Match *match) {
  const Series *series = match_series(match);
  judge->match = match;
  /* Rows that start with different integers, such as indices, are about different things. */
  judge->keyed = match->count > 1 && series->key_series &&
                 !series_varies(judge->comparator, series->key_series) &&
                 counts_upwards(series->key_series);
  for (size_t i = 0; i < judge->count; i++)
    judge->matches[i] = g_hash_table_lookup(judge->alignments[i]->by_base, match->base);
}

/* Values of two Fortran runtimes are paired by their order alone, and a shadow that overrules a
 * branch may print from another statement. */
static bool left_stand_in(const Judge *judge, size_t which, size_t index) {
  const Match *strict = judge->stand_in < judge->count ? judge->matches[judge->stand_in] : NULL;
  if (!strict || !strict->lines_up || !strict->base->site.line ||
      judge->references[which].kind == REFERENCE_STABLE)
    return false;
  return !g_str_equal(match_partner_series(strict, index)->key,
                      match_partner_series(judge->matches[which], index)->key);
}

Reading judge_read(const Judge *judge, size_t which, size_t index) {
  const Match *match = judge->matches[which];
  if (judge->problems[which])
    return (Reading){.problem = judge->problems[which]};
  if (!match || !match->lines_up || match->doubtful || index >= match->count ||
      left_stand_in(judge, which, index))
    return (Reading){.problem = REASON_REFERENCE_UNALIGNED};
  Element element = match_partner(match, index);
  if (judge->keyed && element.place.key != match_base(match, index).place.key)
    return (Reading){.problem = REASON_REFERENCE_UNALIGNED};
  bool is_native =
      judge->references[which].kind == REFERENCE_STABLE || match->base->process->is_of_files;
  if (!is_native && !element.reference)
    return (Reading){.problem = REASON_NO_REFERENCE};
  Reading reading;
  if (is_native || bmoa_is_integer(element.value.type)) {
    BmoaReference own = reference_from_value(element.value);
    own.spoiled = is_native ? 0 : element.reference->spoiled;
    reading = reading_of(&own);
  } else {
    reading = reading_of(element.reference);
  }
  reading.native = element.value;
  reading.notes = observation_notes(judge->references[which].run);
  return reading;
}

static void read_all(const Judge *judge, size_t index, Reading *readings) {
  for (size_t i = 0; i < judge->count; i++)
    readings[i] = judge_read(judge, i, index);
}

static bool is_real_in_file(const Series *series) {
  return series->process->is_of_files && !bmoa_is_integer(series->site.type);
}

Reading judge_read_last(const Judge *judge, size_t index) {
  if (!is_real_in_file(judge->match->base))
    return judge_read(judge, judge->count - 1, index);
  Reading readings[MAX_REFERENCES];
  read_all(judge, index, readings);
  return passed_on_reading(judge->references, readings, judge->count);
}

/* Code without shadows has handed it to the output call, as a test framework does. */
static bool came_without_shadow(const Verdict *verdict, const Reading *last) {
  return verdict->reason == REASON_LOST && last->native.type < BMOA_TYPE_QUAD &&
         value_is_finite(last->native) && reference_error(&last->value, last->native) == 0;
}

Verdict judge_value(const Judge *judge, const Change *change) {
  const Match *match = judge->match;
  if (change->difference.mismatch == MISMATCH_MISSING)
    return verdict_unknown(REASON_MISSING);
  if (match->base->site.bit_pattern)
    return verdict_unknown(REASON_BIT_PATTERN);
  if (!match->lines_up || match->doubtful ||
      (judge->keyed && change->places[0].key != change->places[1].key))
    return verdict_unknown(REASON_UNALIGNED);
  Reading readings[MAX_REFERENCES];
  read_all(judge, (size_t)change->index, readings);
  const Value *values = change->values;
  if (is_real_in_file(match->base))
    return passed_on_verdict(values[0], values[1], 0, judge->references, readings, judge->count);
  Verdict verdict = verdict_of(values[0], values[1], judge->references, readings, judge->count);
  if (!judge->count || !came_without_shadow(&verdict, &readings[judge->count - 1]))
    return verdict;
  for (size_t i = 0; i < judge->count; i++)
    readings[i].native = value_as(readings[i].native, values[0].type);
  Verdict passed_on =
      passed_on_verdict(values[0], values[1], 0, judge->references, readings, judge->count);
  verdict.needs |= passed_on.needs;
  return passed_on.outcome == OUTCOME_UNKNOWN ? verdict : passed_on;
}
