/* Adds judged changes up to the result of comparator_describe, in bounded memory. */
#pragma once

#include "compare/entries.h"
#include "compare/severity.h"

/* Errors against the last reference, over the elements that have one. */
typedef struct {
  long double largest[2], squares[2];
  size_t count;
} Errors;

typedef void VisitJudged(const JudgedChange *judged, void *context);
typedef struct {
  VisitJudged *visit;
  void *context;
} Visitor;

/* Calls `visit` for each change that comparator_describe would count as deviating. */
void comparator_visit(const Comparator *comparator, const Observation *base,
                      const Observation *changed, const Reference *references,
                      size_t reference_count, VisitJudged *visit, void *context);

typedef struct {
  Visitor visitor; /* if set, it gets the changes, and nothing is added up */
  const Judge *judge;
  const Alignment *alignment;
  size_t tolerated, counts[OUTCOME_COUNT], mismatches[MISMATCH_COUNT];
  size_t outputs[OUTCOME_COUNT]; /* an array counts once */
  size_t in_files; /* values of binary files, beyond the one that each file counts as */
  long double largest_relative;
  bool settled;
  unsigned needs; /* see comparator_needs */
  Shortlist deviating, within_tolerance, equal, first_mismatch;
  json_t *arrays;
  Severity severity;
  Shortlist prominent; /* the leading change of each output */
  Sizes noise;         /* the tolerance that it needs */
  long double digits_lost;
  bool loss_in_doubt, ends_differ;
  bool exceeds_rounding; /* see comparator_exceeds_rounding */
  /* The output in hand. */
  size_t element_counts[OUTCOME_COUNT];
  long double growth;
  Errors errors;
  Shortlist worst;
  Gauge gauge;
  JudgedChange leading;
} Summary;

Summary summary_new(const Judge *judge, const Alignment *alignment);
/* A match must last until the summary is finished, and a name until its output has ended. */
void summary_add(Summary *summary, const JudgedChange *judged);
/* Counts the errors of one element of the output in hand, whether or not it deviates. */
void summary_add_errors(Summary *summary, const Value values[2], const Reading *reading);
/* Whether anything of the output in hand deviates. */
bool summary_output_deviates(const Summary *summary);
/* Ends the output in hand, which is an array if it has several `elements`. */
void summary_end_output(Summary *summary, const char *name, size_t elements);
/* Frees the summary. */
json_t *summary_finish(Summary *summary, size_t compared);
