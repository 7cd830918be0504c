/* Collects records. Each is a comparison of two trials, with the evidence to repeat it. */
#pragma once

#include "compare/comparison.h"
#include "records/record.h"
#include "records/results.h"
#include "reference/ladder.h"

typedef struct {
  Results *results;
  json_t *records;
  /* What the next comparisons use. */
  const Comparator *comparator;
  json_t *comparator_file;
  const References *references; /* or NULL */
} Ledger;

Ledger *ledger_new(Results *results);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* Borrows `comparator`, which must not change any more. */
bool ledger_use_comparator(Ledger *ledger, const Comparator *comparator, GError **error);
/* Borrows `references`, which may be NULL. */
void ledger_use_references(Ledger *ledger, const References *references);

json_t *ledger_describe(const Ledger *ledger, const Trial *base, const Trial *changed);

/* The entry by which evidence names a run. */
json_t *ledger_cite_trial(Ledger *ledger, const Trial *trial, GError **error);

typedef struct {
  const char *baseline;
  const char *subject;   /* what the record is about: its context.subject */
  const char *mechanism; /* if the two differ */
  const Trial *base, *changed;
  /* Adds two records for each output that deviates or is tolerated: one against `baseline`, and
   * one against the reference. */
  bool with_outputs;
} Claim;

/* Returns the new record, borrowed, for the caller to add its context and evidence to. */
json_t *ledger_add(Ledger *ledger, const Claim *claim, GError **error);

/* A reproducibility record on repeats of one program, and on the outputs that varied in them. */
json_t *ledger_add_repeats(Ledger *ledger, Trial *const *repeats, size_t count, json_t *unstable,
                           GError **error);
