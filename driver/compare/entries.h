/* A change with its verdict, and how both are written down. */
#pragma once

#include "compare/judge.h"

typedef struct {
  Change change;
  Verdict verdict;
} JudgedChange;

/* An entry of "outputs" (see comparator_describe). */
json_t *judged_to_json(const JudgedChange *judged, const Judge *judge, const Alignment *alignment);
json_t *counts_to_json(const size_t counts[OUTCOME_COUNT]);
/* Null for a NaN or an infinity. A number beyond a double's range is clamped to it. */
json_t *measure_to_json(long double measure);

/* The `limit` judged changes with the lowest ranks, of any number that are offered. */
typedef struct {
  size_t limit;
  GArray *kept;
  long double cutoff;
} Shortlist;

Shortlist shortlist_new(size_t limit);
bool shortlist_wants(const Shortlist *list, long double rank);
/* Takes `entry`, or else keeps a copy of `judged`, whose name and match must last. */
void shortlist_add(Shortlist *list, long double rank, const JudgedChange *judged, json_t *entry);
/* Frees the list. */
json_t *shortlist_finish(Shortlist *list, const Judge *judge, const Alignment *alignment);
