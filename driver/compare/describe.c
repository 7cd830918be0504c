/* comparator_describe: walks the changes, has each judged, and sums them up. */
#include "compare/binary.h"
#include "compare/samples.h"
#include "compare/text_numbers.h"

typedef struct {
  Judge *judge;
  Summary *summary;
  const Walk *walk;
  Layout *layouts[MAX_REFERENCES];
  TextNumbers *numbers;
  size_t visits;
} Description;

static void count_visit(Description *description) {
  if (++description->visits % RELEASE_INTERVAL == 0) {
    judge_release_pages(description->judge);
    observation_release_pages(description->summary->alignment->base);
    observation_release_pages(description->summary->alignment->other);
  }
}

/* An array's errors are over all its elements, also those on which the builds agree. */
static void add_errors(Description *description, const Match *match) {
  const Judge *judge = description->judge;
  for (size_t i = 0; i < match->count; i++) {
    Element base = match_base(match, i);
    Reading reading = judge_read_last(judge, i);
    if (!element_is_set_aside(judge->comparator, match, i))
      summary_add_errors(description->summary, (Value[]){base.value, match_partner(match, i).value},
                         &reading);
    count_visit(description);
  }
}

static void end_series(Description *description) {
  const Match *match = description->judge->match;
  if (!match)
    return;
  if (description->judge->count && match->count > 1 && match->lines_up && !match->doubtful &&
      summary_output_deviates(description->summary))
    add_errors(description, match);
  summary_end_output(description->summary, match_series(match)->id, match->count);
  description->judge->match = NULL;
}

static bool describe_change(const Change *change, void *context) {
  Description *description = context;
  if (change->match != description->judge->match) {
    end_series(description);
    if (change->match)
      judge_take_up(description->judge, change->match);
  }
  if (change->match) {
    summary_add(description->summary,
                &(JudgedChange){*change, judge_value(description->judge, change)});
    count_visit(description);
    return true;
  }
  if (text_numbers_add(description->numbers, change))
    return true;
  if (change->kind == CHANGE_BYTES &&
      describe_binary(description->walk, change, description->layouts, description->summary))
    return true;
  Reason reason = change->difference.mismatch ? REASON_MISSING : REASON_NO_NUMBER;
  summary_add(description->summary, &(JudgedChange){*change, verdict_unknown(reason)});
  summary_end_output(description->summary, change->name, 1);
  return true;
}

/* What callers want to know without reading the description. */
typedef struct {
  Visitor visitor; /* given by the caller */
  unsigned needs;
  double digits_lost;
  bool exceeds_rounding;
} Gist;

static json_t *describe(const Comparator *comparator, const Observation *base,
                        const Observation *changed, const Reference *references,
                        size_t reference_count, Gist *gist) {
  g_autoptr(Alignment) alignment = alignment_new(base, changed);
  g_auto(Judge) judge = {0};
  judge_init(&judge, comparator, base, references, reference_count);
  Summary summary = summary_new(&judge, alignment);
  summary.visitor = gist->visitor;
  g_autoptr(TextNumbers) numbers = text_numbers_new(&summary);
  Description description = {.judge = &judge, .summary = &summary, .numbers = numbers};
  Walk walk = {comparator,      alignment,    comparator->tolerance,
               describe_change, &description, .visits_equal = comparator->lists_equal};
  description.walk = &walk;
  walk_changes(&walk);
  end_series(&description);
  text_numbers_flush(numbers);
  for (size_t i = 0; i < judge.count; i++)
    g_clear_pointer(&description.layouts[i], layout_free);
  observation_release_pages(base);
  observation_release_pages(changed);
  gist->needs = summary.needs;
  gist->digits_lost = (double)summary.digits_lost;
  gist->exceeds_rounding = summary.exceeds_rounding;
  return summary_finish(&summary, walk.compared);
}

json_t *comparator_describe(const Comparator *comparator, const Observation *base,
                            const Observation *changed, const Reference *references,
                            size_t reference_count) {
  return describe(comparator, base, changed, references, reference_count, &(Gist){0});
}

static Gist gist_of(const Comparator *comparator, const Observation *base,
                    const Observation *changed, const Reference *references,
                    size_t reference_count) {
  Gist gist = {0};
  json_decref(describe(comparator, base, changed, references, reference_count, &gist));
  return gist;
}

unsigned comparator_needs(const Comparator *comparator, const Observation *base,
                          const Observation *changed, const Reference *references,
                          size_t reference_count) {
  return gist_of(comparator, base, changed, references, reference_count).needs;
}

double comparator_digits_lost(const Comparator *comparator, const Observation *base,
                              const Observation *changed, const Reference *references,
                              size_t reference_count) {
  return gist_of(comparator, base, changed, references, reference_count).digits_lost;
}

bool comparator_exceeds_rounding(const Comparator *comparator, const Observation *base,
                                 const Observation *changed, const Reference *references,
                                 size_t reference_count) {
  return gist_of(comparator, base, changed, references, reference_count).exceeds_rounding;
}

void comparator_visit(const Comparator *comparator, const Observation *base,
                      const Observation *changed, const Reference *references,
                      size_t reference_count, VisitJudged *visit, void *context) {
  json_decref(describe(comparator, base, changed, references, reference_count,
                       &(Gist){.visitor = {visit, context}}));
}
