/* Compares runs output by output, and judges the differences against references. */
#pragma once

#include "compare/metrics.h"
#include "compare/observation.h"
#include "compare/outcome.h"

/* Which outputs count, and what counts as a difference. */
typedef struct Comparator Comparator;

/* Which differences an analysis is after: any, another exit status, or lost digits. GOAL_AUTO
 * stands for one of the first two. */
typedef enum { GOAL_BITS, GOAL_PASS, GOAL_ACCURACY, GOAL_AUTO } GoalKind;
extern const char *const goal_names[];

/* `only` and `ignore` are globs of output ids, or NULL. */
Comparator *comparator_new(Tolerance tolerance, char *const *only, char *const *ignore);
void comparator_free(Comparator *comparator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparator, comparator_free)

/* Adds the `outputs` array of a unit's facts, which knows the source type and line of printed
 * values. */
void comparator_add_sites(Comparator *comparator, const json_t *sites);

/* For sides with two run commands, which may name their files differently. Call it once. */
void comparator_set_commands(Comparator *comparator, const char *one, const char *other);
/* It starts with GOAL_BITS. */
void comparator_set_goal(Comparator *comparator, GoalKind goal);
/* The outputs depend on undefined behaviour, which is then the reason why they have no verdict. */
void comparator_set_undefined(Comparator *comparator);
GoalKind comparator_goal(const Comparator *comparator);

void comparator_ignore(Comparator *comparator, const char *glob);

/* Makes comparator_describe list the values that are equal too, with their references. */
void comparator_list_equal(Comparator *comparator);

/* Takes the types in binary files from a shadowed run: until then, no tolerance applies to those
 * files. Returns whether comparisons may now come out otherwise. */
bool comparator_learn_types(Comparator *comparator, const Observation *reference);

/* The functions below only read the comparator, and are safe to call from several threads. */

/* Whether no output differs by more than the tolerance. */
bool comparator_same(const Comparator *comparator, const Observation *a, const Observation *b);

/* The same for runs of two compilers' builds, whose runtimes may lay out text otherwise. */
bool comparator_same_but_for_layout(const Comparator *comparator, const Observation *a,
                                    const Observation *b);

/* Whether the runs ended otherwise, and that is neither left out nor set aside. */
bool comparator_ends_differ(const Comparator *comparator, const Observation *a,
                            const Observation *b);
/* Its goal for two sides with these runs; never GOAL_AUTO. */
GoalKind comparator_goal_for(const Comparator *comparator, const Observation *base,
                             const Observation *changed);

/* How far two runs are apart. */
typedef struct {
  bool deviates; /* the opposite of comparator_same */
  /* Positive if they deviate, and else 0. What has no relative size counts as 1. */
  double largest_relative;
  size_t count; /* of the outputs that deviate */
} Distance;

Distance comparator_distance(const Comparator *comparator, const Observation *base,
                             const Observation *changed);

/* Whether an integer, a text or the finiteness of a number that `before` has in common with `model`
 * is another in `after`. */
bool comparator_spoils(const Comparator *comparator, const Observation *model,
                       const Observation *before, const Observation *after);

typedef enum { REFERENCE_MPFR, REFERENCE_WIDE, REFERENCE_STABLE } ReferenceKind;
extern const char *const reference_kind_names[];
enum { REFERENCE_KIND_COUNT = REFERENCE_STABLE + 1 };

/* How a run that only checks a reference differs from it. */
typedef enum {
  CHECK_NONE,
  CHECK_STRICT,       /* it has no shadows; its kind is REFERENCE_STABLE */
  CHECK_OTHER_STRICT, /* nor has this, and the other side of `--baseline` built it */
  CHECK_STAND_IN,     /* nor this: the shadows' compiler built it in place of the side's own */
  CHECK_OTHER_SIDE,
  CHECK_LOST_DOWN, /* this and the rest: see BMOA_ENV_CHECK */
  CHECK_LOST,
  CHECK_MEASURED_CASTS,
  CHECK_CASTS,
  CHECK_UP,
  CHECK_DOWN,
  /* These give the reference of a value that leaves without its shadow: see passed_on.h. */
  CHECK_NEAREST_UP,
  CHECK_MAGNIFIED_UP,
  CHECK_NEAREST_DOWN,
  CHECK_MAGNIFIED_DOWN,
  CHECK_NEAREST_CASTS,
  CHECK_COUNT
} Check;

typedef struct {
  ReferenceKind kind;
  int bits; /* for MPFR */
  const Observation *run;
  Check check;
} Reference;

/* What could still give a verdict, or take one away. */
enum { NEEDS_PRECISION = 1 << CHECK_NONE };
#define NEEDS_CHECK(check) (1U << (check))

/* The arguments are those of comparator_describe. With no references, it is NEEDS_PRECISION if any
 * output could get a verdict. */
unsigned comparator_needs(const Comparator *comparator, const Observation *base,
                          const Observation *changed, const Reference *references,
                          size_t reference_count);

/* The most digits that an output of `changed` has lost beyond its noise, or 0. */
double comparator_digits_lost(const Comparator *comparator, const Observation *base,
                              const Observation *changed, const Reference *references,
                              size_t reference_count);

/* Whether a real output deviates, and the references do not show that to be noise. */
bool comparator_exceeds_rounding(const Comparator *comparator, const Observation *base,
                                 const Observation *changed, const Reference *references,
                                 size_t reference_count);

enum { MAX_LISTED_OUTPUTS = 1000 };

/* Compares `changed` with `base`. `references` are any checks, then any stable one, then shadows of
 * rising precision. The last decides, and needs the one before and the checks to agree. With none,
 * outcomes are unknown.
 *
 * {"compared": N, "deviating": N, "tolerated": N,
 *  "largest_relative": X, where what has no relative size counts as 1,
 *  "outcome": over all deviating outputs (see outcome_of_outputs),
 *  "counts": {"improvement": N, "degradation": N, "neutral": N, "unknown": N},
 *  "severity": the highest of any output's (see severity.h), or null if none deviates,
 *  "suggested_tolerance": {"relative": X | null, "absolute": X | null} that accepts the noise,
 *  "worst": an entry as below for each of the few outputs that matter most, with its "severity"
 *     and "times_rounding",
 *  "misses_goal": true | false | null if that cannot be told; not with GOAL_BITS,
 *  "settled": false if a higher precision could change a verdict,
 *  "mismatches": {"nan": N, "infinity": N, "signed-zero": N, "missing": N},
 *  "first_mismatch": the entry of the first NaN or infinity, listed below or not, or null,
 *  "outputs": the first MAX_LISTED_OUTPUTS that deviate, in program order, each
 *     {"id", "kind": "value" | "text" | "bytes" | "status", "type", "file", "line",
 *      "strict", "candidate" (hex floats, of base and changed; or integers, or text),
 *      "strict_bits", "candidate_bits", "strict_decimal", "candidate_decimal",
 *      "absolute", "relative", "ulps",
 *      "mismatch": null | "nan" | "infinity" | "signed-zero" | "missing",
 *      "reference", "reference_kind", "reference_bits", "strict_error", "candidate_error",
 *      "strict_digits", "candidate_digits", "outcome", "reason" (why unknown),
 *      "sensitivity": {"<reference>": outcome}, only if they disagree},
 *     where what does not apply is null,
 *  "tolerated_outputs": the same, for the first differences within the tolerance,
 *  "equal_outputs": the same, only after comparator_list_equal,
 *  "arrays": for each deviating output with several elements
 *     {"id", "elements", "deviating", "outcome", "counts", "strict_error": {"max", "rms"} | null,
 *      "candidate_error": the same, "worst": a few entries as in "outputs"},
 *  "shadow": {"unhandled": [{"operation", "count", "file", "line"}],
 *             "diverged": {"function", "file", "line"} | null}} */
json_t *comparator_describe(const Comparator *comparator, const Observation *base,
                            const Observation *changed, const Reference *references,
                            size_t reference_count);

/* For stored evidence: the comparator that made a claim, with its sites and what it sets aside. */
json_t *comparator_to_json(const Comparator *comparator);
/* It changes with anything that could change a comparison. */
char *comparator_digest(const Comparator *comparator);
Comparator *comparator_from_json(const json_t *json, GError **error);
/* Its evidence was judged by rules for text that no longer exist: only values can be recomputed. */
bool comparator_is_of_version_1(const Comparator *comparator);
