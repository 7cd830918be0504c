/* What functions return and store on generated inputs. Each step takes the functions of one file.
 */
#pragma once

#include "execute/calls.h"
#include "snapshot/format.h"

/* How much of a function's code its inputs exercise. */
typedef enum {
  COVERS_PART,
  COVERS_FLOATING, /* every floating-point operation, and each comparison of reals every way */
  COVERS_ALL,      /* and each comparison of integers */
  COVERAGE_KINDS
} Coverage;
extern const char *const coverage_names[COVERAGE_KINDS];
/* COVERS_PART for any other text, and for NULL. */
Coverage coverage_named(const char *name);

/* Chooses inputs for fresh snapshots, and gives them their behaviour or the reason why they have
 * none. */
bool behaviour_record(Store *store, const GPtrArray *fresh, GError **error);

/* Runs each of `fresh` on the inputs of its partner in `stored`. Returns an array of
 * {"not-run": why} or {"tried", "coverage", "missed": {"what", "file", "line"},
 * "entered": {SYMBOL: true}, "witness"}. A witness of null means that results differ, and no
 * old value is known. */
json_t *behaviour_compare(Store *store, const GPtrArray *stored, const GPtrArray *fresh,
                          GError **error);

/* Adds "coverage", "missed" and "entered" for the flags that a call set. */
void behaviour_add_coverage(json_t *answer, const Call *call);
/* Whether the unit's flags let the compiler assume that there are no NaNs and infinities. */
bool behaviour_is_finite(Store *store, const Unit *unit, bool *is_finite, GError **error);
