/* The records on passes, as their readers see them. */
#pragma once

#include "records/record.h"

typedef enum { PASS_FRONT_END, PASS_PIPELINE, PASS_BACK_END, PASS_STAGES } PassStage;
extern const char *const pass_stage_names[PASS_STAGES];
/* PASS_STAGES for any other text, and for NULL. */
PassStage pass_stage_named(const char *name);

typedef enum {
  PASS_REWRITES,         /* the result changes there: it is the culprit's pass */
  PASS_REWRITES_INSTEAD, /* the other side changes the same result there */
  PASS_REWRITES_AGAIN,   /* a later change */
  PASS_PREPARES,         /* it changes no result, but the culprit's pass needs it */
  PASS_PREVENTS,         /* on the other side, it leaves the culprit's pass nothing to change */
  PASS_ROLES
} PassRole;
extern const char *const pass_role_names[PASS_ROLES];
/* PASS_ROLES if the record has none. */
PassRole pass_role_of(const json_t *record);

static inline bool pass_role_rewrites(PassRole role) {
  return role < PASS_PREPARES;
}

/* The records about `subject`, "pass" or "crossing", that belong to a culprit, as a new array. */
json_t *pass_records_of(const json_t *records, const json_t *culprit, const char *subject);

/* Of a culprit's records on passes, the one that its `pass` names; or NULL. That is the first,
 * unless the sides part at a pass that only decides what that one finds. */
const json_t *pass_record_to_name(const json_t *passes);

/* The pass that rewrites. Everything is borrowed from the records. */
typedef struct {
  const char *name;
  const char *argument; /* of opt or llc; NULL for the front end */
  PassStage stage;
  const char *side;
} PassClaim;

/* False if no experiment has shown the pass of the culprit, which is a record. */
bool pass_claim_of(const json_t *records, const json_t *culprit, PassClaim *claim);

/* {"before", "after"}: the first lines that only one of two texts of a pass has; and
 * {"before_lines", "after_lines"}: how many there are. If the pass has only added operations,
 * "before_stays", and has those of the same source lines. */
json_t *pass_change_of(const json_t *culprit, const char *pass, const char *before,
                       const char *after);
