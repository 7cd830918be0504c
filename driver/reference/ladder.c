#include "reference/ladder.h"

#include "reference/runs.h"
#include "reference/stand_in.h"
#include "runs/harvest.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "variants/shadow.h"

#include <glib/gstdio.h>

/* MPFR is cheap, and so taken without need, up to this much shadowed code and this many operations.
 * Each is about a tenth of a second. */
enum { CHEAP_OBJECT_BYTES = 100 << 10, CHEAP_OPERATIONS = 5000000 };
/* Its further digits would also double what a large run leaves in the result folder. */
enum { CHEAP_RUN_BYTES = 16 << 20 };

typedef struct {
  const LadderRequest *request;
  const LadderSide *side;     /* the one that the reference is of */
  const LadderSide *shadowed; /* the same, or its stand-in */
  const LadderSide *other;    /* it has no pieces if the base is the strict build */
  References *references;
} Ladder;

/* One precision. */
typedef struct {
  Reference reference;
  const Object **objects;
  const Trial *trial; /* NULL if it is not among the references */
} Rung;

static void rung_clear(Rung *rung) {
  g_clear_pointer((gpointer *)&rung->objects, g_free);
  rung->trial = NULL;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rung, rung_clear)

static unsigned needs_of(const Ladder *ladder) {
  const LadderRequest *request = ladder->request;
  const GArray *list = ladder->references->list;
  unsigned needs = 0;
  for (const TrialPair *pair = request->pairs; pair < request->pairs + request->pair_count; pair++)
    needs |= comparator_needs(request->comparator, pair->base->observation,
                              pair->changed->observation, (const Reference *)list->data, list->len);
  return needs;
}

/* Checks that run side by side. */
typedef struct {
  const Ladder *ladder;
  const Rung *rung;
  unsigned wanted;
  Trial *trials[CHECK_COUNT];
} Checks;

static Reference reference_of_check(const Rung *rung, Check check) {
  if (check == CHECK_STRICT || check == CHECK_OTHER_STRICT || check == CHECK_STAND_IN)
    return (Reference){.kind = REFERENCE_STABLE, .check = check};
  return (Reference){.kind = rung->reference.kind, .bits = rung->reference.bits, .check = check};
}

/* If the other side cannot be shadowed, the verdicts that need it stay unknown. */
static bool run_other_side(Checks *checks, GError **error) {
  const LadderRequest *request = checks->ladder->request;
  const LadderSide *side = checks->ladder->other;
  if (!ladder_side_fitness(request, side))
    return true;
  g_autoptr(GError) failure = NULL;
  g_autoptr(StandIn) stand_in = NULL;
  if (!ladder_side_takes_plugin(request, side)) {
    stand_in = stand_in_new(ladder_build_of(request, side), side, &failure);
    side = stand_in ? &stand_in->side : NULL;
  }
  Reference reference = reference_of_check(checks->rung, CHECK_OTHER_SIDE);
  g_autofree const Object **objects =
      side ? reference_compile(request, side, reference.kind, &failure) : NULL;
  if (objects)
    checks->trials[CHECK_OTHER_SIDE] =
        reference_run(request, side, objects, &reference, 0, &failure);
  if (!error_is(failure, ERROR_DISK_FULL))
    return true;
  g_propagate_error(error, g_steal_pointer(&failure));
  return false;
}

static bool run_check(unsigned check, void *data, GError **error) {
  Checks *checks = data;
  const LadderRequest *request = checks->ladder->request;
  if (!(checks->wanted & NEEDS_CHECK(check)))
    return true;
  if (check == CHECK_OTHER_SIDE)
    return run_other_side(checks, error);
  const LadderSide *side = check == CHECK_OTHER_STRICT ? checks->ladder->other
                           : check == CHECK_STRICT     ? checks->ladder->side
                                                       : checks->ladder->shadowed;
  Reference reference = reference_of_check(checks->rung, check);
  bool is_own = reference.kind == REFERENCE_STABLE;
  g_autofree const Object **own =
      is_own ? reference_compile(request, side, reference.kind, error) : NULL;
  const Object *const *objects = is_own ? own : checks->rung->objects;
  checks->trials[check] =
      objects ? reference_run(request, side, objects, &reference, 0, error) : NULL;
  return checks->trials[check] != NULL;
}

static bool add_checks(const Ladder *ladder, const Rung *rung, unsigned wanted, GError **error) {
  Checks checks = {.ladder = ladder, .rung = rung, .wanted = wanted};
  bool done = parallel_for(CHECK_COUNT, run_check, &checks, error);
  for (Check check = 0; check < CHECK_COUNT; check++) {
    g_autoptr(Trial) trial = checks.trials[check];
    if (trial)
      references_add(ladder->references, reference_of_check(rung, check), trial);
  }
  return done;
}

/* Runs the checks that verdicts ask for, and leaves in `needs` what they ask for after that. */
static bool check_rung(const Ladder *ladder, const Rung *rung, unsigned *needs, GError **error) {
  for (unsigned tried = NEEDS_PRECISION; (*needs = needs_of(ladder)) & ~tried; tried |= *needs) {
    if (!ladder->request->build)
      progress_step("checking the reference");
    if (!add_checks(ladder, rung, *needs & ~tried, error))
      return false;
  }
  return true;
}

static void give_up(References *references, const GError *failure) {
  references->failure = g_strdup(failure->message);
  references_drop(references);
}

/* The attribution does not need a reference, so only a full disk ends the analysis. */
static bool give_up_unless_disk_is_full(References *references, GError *failure, GError **error) {
  if (error_is(failure, ERROR_DISK_FULL)) {
    g_propagate_error(error, g_error_copy(failure));
    return false;
  }
  give_up(references, failure);
  return true;
}

static bool add_rung(const Ladder *ladder, Rung *rung, unsigned operations, GError **error) {
  const LadderRequest *request = ladder->request;
  References *references = ladder->references;
  if (!request->build)
    progress_step("computing the reference (%s, %d bits)",
                  reference_kind_names[rung->reference.kind], rung->reference.bits);
  rung_clear(rung);
  g_autoptr(GError) failure = NULL;
  rung->objects = reference_compile(request, ladder->shadowed, rung->reference.kind, &failure);
  g_autoptr(Trial) trial = rung->objects ? reference_run(request, ladder->shadowed, rung->objects,
                                                         &rung->reference, operations, &failure)
                                         : NULL;
  if (!trial)
    return give_up_unless_disk_is_full(references, failure, error);
  if (observation_notes(trial->observation) & BMOA_TOO_LONG)
    return true;
  references_add(references, rung->reference, trial);
  references_drop_outdone(references);
  comparator_learn_types(request->comparator, trial->observation);
  rung->trial = trial;
  return true;
}

/* A study has no strict build of the shadows' own compiler among its pairs. */
static bool add_strict_runs(const Ladder *ladder, const Rung *rung, GError **error) {
  if (ladder->other->pieces)
    return add_checks(ladder, rung, NEEDS_CHECK(CHECK_STRICT) | NEEDS_CHECK(CHECK_OTHER_STRICT),
                      error);
  if (!ladder->request->build)
    references_add(ladder->references, reference_of_check(rung, CHECK_STRICT),
                   ladder->request->pairs->base);
  return true;
}

static bool is_small(const Ladder *ladder, const Rung *wide) {
  goffset bytes = 0;
  for (guint i = 0; i < ladder_build_of(ladder->request, ladder->shadowed)->units->len; i++) {
    GStatBuf status;
    bytes += g_stat(wide->objects[i]->path, &status) == 0 ? status.st_size : 0;
  }
  return bytes <= CHEAP_OBJECT_BYTES && harvest_size(wide->trial->folder) <= CHEAP_RUN_BYTES;
}

/* `wide` needs much address space, and MPFR does not. */
static bool broke_down(const Rung *wide) {
  return wide->trial->status.end == RUN_SIGNALLED ||
         !observation_has_runtime(wide->trial->observation);
}

static bool climb(const Ladder *ladder, GError **error) {
  const LadderRequest *request = ladder->request;
  ReferenceChoice choice = request->choice;
  g_auto(Rung) rung = {.reference = {.kind = REFERENCE_WIDE, .bits = WIDE_BITS}};
  if (choice == USE_MPFR)
    rung.reference = (Reference){.kind = REFERENCE_MPFR,
                                 .bits = request->bits ? request->bits : FIRST_MPFR_BITS};
  unsigned needs = 0;
  if (!add_rung(ladder, &rung, 0, error) ||
      (rung.trial &&
       !(add_strict_runs(ladder, &rung, error) && check_rung(ladder, &rung, &needs, error))))
    return false;
  if (!rung.trial || choice == USE_MPFR || choice == USE_WIDE)
    return true;

  bool is_needed = needs & NEEDS_PRECISION || choice == USE_WIDE_AND_MPFR || broke_down(&rung);
  bool goes_on = is_needed || is_small(ladder, &rung);
  for (int bits = FIRST_MPFR_BITS;
       goes_on && bits <= LAST_MPFR_BITS && rung.trial->status.end != RUN_TIMED_OUT; bits *= 2) {
    rung.reference = (Reference){.kind = REFERENCE_MPFR, .bits = bits};
    if (!add_rung(ladder, &rung, is_needed ? 0 : CHEAP_OPERATIONS, error) ||
        (rung.trial && !check_rung(ladder, &rung, &needs, error)))
      return false;
    goes_on = is_needed = rung.trial && needs & NEEDS_PRECISION;
  }
  return true;
}

/* Leaves `stand_in` NULL if there is none, or no verdict could rest on it. */
static bool try_stand_in(Ladder *ladder, StandIn **stand_in, GError **error) {
  progress_step("building the program with a compiler that has the plugin");
  const Rung none = {0};
  if (!add_strict_runs(ladder, &none, error))
    return false;
  g_autoptr(GError) failure = NULL;
  g_autoptr(StandIn) found =
      stand_in_new(ladder_build_of(ladder->request, ladder->side), ladder->side, &failure);
  ladder->shadowed = found ? &found->side : NULL;
  if (found)
    stand_in_describe_outputs(found, ladder->request->comparator);
  if (found && add_checks(ladder, &none, NEEDS_CHECK(CHECK_STAND_IN), &failure)) {
    *stand_in = needs_of(ladder) ? g_steal_pointer(&found) : NULL;
    return true;
  }
  return give_up_unless_disk_is_full(ladder->references, failure, error);
}

References *ladder_climb(const LadderRequest *request, GError **error) {
  g_autoptr(References) references = references_new();
  const LadderSide *side = ladder_side_to_shadow(request);
  const LadderSide *other = side == &request->candidate ? &request->baseline : &request->candidate;
  Ladder ladder = {request, side, side, other, references};
  bool wants_shadows = request->choice != USE_NONE && request->choice != USE_STABLE &&
                       (request->choice != USE_AUTO || needs_of(&ladder));
  g_autoptr(GError) failure = NULL;
  if (wants_shadows && !ladder_side_has_runtime(ladder.side, &failure)) {
    give_up(references, failure);
    wants_shadows = false;
  }
  g_autoptr(StandIn) stand_in = NULL;
  if (wants_shadows && !ladder_side_takes_plugin(request, ladder.side)) {
    if (!try_stand_in(&ladder, &stand_in, error))
      return NULL;
    wants_shadows = stand_in != NULL;
  }
  if (request->stable) {
    g_autoptr(Trial) trial = reference_run_stable(request, &references->stable_build, error);
    if (!trial) {
      g_prefix_error(error, "--stable: ");
      return NULL;
    }
    references_add(references, (Reference){.kind = REFERENCE_STABLE}, trial);
  }
  return !wants_shadows || climb(&ladder, error) ? g_steal_pointer(&references) : NULL;
}
