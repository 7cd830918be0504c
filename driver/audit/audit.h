/* Recomputes the claims of a result folder from its evidence. */
#pragma once

#include "compare/comparison.h"
#include "records/record.h"
#include "support/causes.h"

typedef struct {
  const char *directory;
  const json_t *records;
  GPtrArray *problems;   /* of text, each naming its record or file */
  unsigned recomputed;   /* records whose metrics were computed again */
  const char *unpack_to; /* a folder for the packed runs to stay in, or NULL */
  char *scratch;         /* otherwise holds them; NULL until there is one */
} Audit;

/* Removes the scratch. */
void audit_clear(Audit *audit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Audit, audit_clear)

/* `record` may be NULL. */
void audit_problem(Audit *audit, const json_t *record, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Notes a problem unless `stored`, the record's `what`, equals `expected`. Objects are compared key
 * by key, and numbers by value. */
void audit_expect(Audit *audit, const json_t *record, const char *what, const json_t *stored,
                  const json_t *expected);
void audit_expect_text(Audit *audit, const json_t *record, const char *what, const json_t *stored,
                       const char *expected);

/* The file that a citation such as "evidence/run-…" names; NULL if it is no citation. */
char *audit_cited_path(const Audit *audit, const json_t *citation);

/* That path, or where it has been unpacked to if it is a packed run. */
char *audit_plain_path(Audit *audit, const char *cited_path, GError **error);

/* Opens the run that `side` cites, and adds it to `runs`. */
const Observation *audit_open_run(Audit *audit, const json_t *side, GPtrArray *runs,
                                  GError **error);
Comparator *audit_open_comparator(Audit *audit, const json_t *record, GError **error);

/* What a record compares, and by what. */
typedef struct {
  Comparator *comparator;
  GPtrArray *runs; /* of Observation: the base, the changed run, then the references */
  Reference *references;
  size_t reference_count;
} CitedPair;

/* Clear `pair` even on failure. */
bool audit_open_pair(Audit *audit, const json_t *record, CitedPair *pair, GError **error);
void cited_pair_clear(CitedPair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CitedPair, cited_pair_clear)

/* Parts of audit_metrics, for the record at `index` and those that belong to it. */
bool audit_repeats(Audit *audit, size_t index, GError **error);
bool audit_first_nan(Audit *audit, const json_t *record, GError **error);
bool audit_pass(Audit *audit, const json_t *record, GError **error);
void audit_pass_of_culprit(Audit *audit, const json_t *culprit);
bool audit_failure(Audit *audit, const json_t *program, GError **error);
void audit_comparison_of_version_1(Audit *audit, size_t index, const json_t *description);

/* The snapshot gate compares code, so its records cite no runs. */
bool record_is_static(const json_t *record);

/* The paper's four invariants, but for the labels themselves. */
void audit_invariants(Audit *audit);
void audit_evidence(Audit *audit);
void audit_metrics(Audit *audit);
/* The causes that the culprits' records give a program, and the label of one such culprit. */
Causes audit_causes(Audit *audit, const json_t *program);
const char *audit_origin(Audit *audit, const json_t *record);
void audit_labels(Audit *audit);
void audit_amplifiers(Audit *audit);
void audit_study(Audit *audit);
void audit_seals(Audit *audit);

/* Repeats the command that made the records, in a temporary result folder, and compares. */
bool audit_rerun(Audit *audit, GError **error);
