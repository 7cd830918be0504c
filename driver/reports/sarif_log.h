/* Collects SARIF results with their rules, locations and fingerprints. */
#pragma once

#include "support/base.h"

typedef struct {
  const char *root; /* what relative paths start from */
  json_t *rules, *results;
  json_t *occurrences; /* of each fingerprint so far */
} SarifLog;

typedef struct {
  const char *family, *name; /* the rule's id is FAMILY/NAME */
  const char *meaning;       /* of the rule */
  const char *level;
  const char *message;
  /* Its fingerprint is made of these and the family: no line, no value and no absolute path. */
  const char *kind, *source, *symbol;
  const char *function; /* may be NULL */
  const json_t *record;
} SarifResult;

SarifLog sarif_log_new(const char *root);
void sarif_log_clear(SarifLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SarifLog, sarif_log_clear)

void sarif_add_result(SarifLog *log, const SarifResult *result);

/* Adds a place to the last result. Its first place is its location, and later ones are related to
 * it under `message`. A `line` of 0 is the whole file; a NULL `file` adds nothing. */
void sarif_add_place(SarifLog *log, const char *file, int line, const char *message);

/* Code scanning services refuse a result that has no file, so each of those gets `file`. */
void sarif_place_the_rest(SarifLog *log, const char *file);

/* The whole log. `notes` is an array of texts. */
json_t *sarif_log_finish(const SarifLog *log, const char *command, const json_t *notes);
