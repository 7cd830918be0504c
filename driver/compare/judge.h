/* Finds each output in the reference runs, and gives the verdict on it. */
#pragma once

#include "compare/changes.h"
#include "compare/verdict.h"

typedef struct {
  const Comparator *comparator;
  const Reference *references;
  size_t count;
  Alignment *alignments[MAX_REFERENCES]; /* of the base run with each */
  Reason problems[MAX_REFERENCES];       /* of a whole run */
  size_t stand_in;                       /* the index of that check, or `count` */
  /* The output in hand. */
  const Match *match;
  bool keyed;
  const Match *matches[MAX_REFERENCES];
} Judge;

/* Uses the last MAX_REFERENCES references. */
void judge_init(Judge *judge, const Comparator *comparator, const Observation *base,
                const Reference *references, size_t count);
void judge_clear(Judge *judge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judge, judge_clear)

void judge_take_up(Judge *judge, const Match *match);
/* What reference `which` says of an element of the output in hand. */
Reading judge_read(const Judge *judge, size_t which, size_t index);
/* What the references together say of it, without any check. There must be one. */
Reading judge_read_last(const Judge *judge, size_t index);
/* The verdict on a change of the output in hand. */
Verdict judge_value(const Judge *judge, const Change *change);
void judge_release_pages(const Judge *judge);
