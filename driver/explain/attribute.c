#include "explain/attribute.h"

#include "explain/callers.h"
#include "explain/details.h"
#include "explain/plain_flags.h"
#include "explain/pragmas.h"
#include "support/progress.h"

/* The rest of an analysis takes about this many times as long as verifying one flag. */
static const double time_left_in_rebuilds[] = {
    [DEPTH_MECHANISM] = 4, [DEPTH_FUNCTION] = 6, [DEPTH_LINE] = 12, [DEPTH_PASS] = 24};
/* Flags against more mechanisms than this are no better than -fno-fast-math. */
enum { MAX_NAMED_MECHANISMS = 2 };

static Remedy *find_flags(const Contrast *contrast, const Suspects *suspects, Depth depth,
                          GError **error) {
  gint64 start = g_get_monotonic_time();
  Remedy *flags = plain_flags_find(contrast, suspects, error);
  double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  if (remedy_holds(flags) && !contrast->is_partial)
    plain_flags_announce(contrast, flags, time_left_in_rebuilds[depth] * seconds);
  return flags;
}

static Remedy *try_fix(const Broad *broad, const Culprits *culprits, GError **error) {
  progress_step("verifying the fix");
  g_autoptr(Plan) plan = culprits_plan(culprits, NULL);
  return remedy_try_plan(&broad->contrast, broad->catalog, plan, error);
}

static bool replace(Remedy **remedy, Remedy *next) {
  remedy_free(*remedy);
  *remedy = next;
  return next != NULL;
}

/* The rebuild from source is the proof that the culprits suffice. Where the screen has proposed
 * them and they do not, real builds find the rest. */
static Remedy *narrow_to_fix(Culprits *culprits, const Broad *broad, MechanismPairs *pairs,
                             Depth depth, GError **error) {
  bool with_lines = depth >= DEPTH_LINE;
  g_autoptr(Remedy) fix = NULL;
  if (!details_find(culprits, broad, broad->screen ? broad->screen : broad->builds, with_lines,
                    pairs, error) ||
      (culprits->complete && !culprits_drop_needless(culprits, broad, error)) ||
      !replace(&fix, try_fix(broad, culprits, error)))
    return NULL;
  if (!broad->screen || !culprits->complete)
    return g_steal_pointer(&fix);
  /* From source, the guess serves as a probe, and may be the fix as well. */
  g_autoptr(Plan) guess = remedy_cures_leg(fix) ? NULL : culprits_next_guess(culprits, broad);
  if (guess && (!replace(&fix, remedy_try_plan(&broad->contrast, broad->catalog, guess, error)) ||
                !culprits_complete(culprits, broad, error) ||
                !details_find(culprits, broad, broad->builds, with_lines, pairs, error) ||
                !replace(&fix, try_fix(broad, culprits, error))))
    return NULL;
  bool dropped = false;
  if (!culprits_confirm(culprits, broad, &dropped, error))
    return NULL;
  return dropped ? try_fix(broad, culprits, error) : g_steal_pointer(&fix);
}

/* For when the narrow fix does not hold: its mechanisms everywhere, and last all of strict. */
static Remedy *widen_fix(const Contrast *contrast, const Broad *broad, bool has_flags,
                         GError **error) {
  g_autoptr(Plan) plan = plan_everywhere(broad->off);
  g_autoptr(Remedy) fix = broad->found && !broad->leftover
                              ? remedy_try_plan(contrast, broad->catalog, plan, error)
                              : g_new0(Remedy, 1);
  if (!fix || remedy_holds(fix) || has_flags)
    return g_steal_pointer(&fix);
  Remedy strict = {FLAGS_STRICT, broad->present, .catalog = broad->catalog,
                   .plan = plan_everywhere(mechanisms_of_stage(BMOA_STAGE_PLUGIN) &
                                           (~BMOA_KEPT_BY_STRICT | broad->present))};
  return remedy_try(contrast, strict, error);
}

/* Now that the needed mechanisms are known, fewer flags may do. */
static bool narrow_flags(Attribution *result, const Remedy *fix, GError **error) {
  BmoaMechanisms needed = 0;
  FOR_EACH (const Toggle, toggle, fix->plan)
    needed |= toggle->mechanisms;
  const Remedy *known = result->flags;
  if (__builtin_popcount(needed) > MAX_NAMED_MECHANISMS || needed == fix->flags_off ||
      (known->style == FLAGS_NAMED && known->flags_off == needed))
    return true;
  g_autoptr(Remedy) fewer =
      plain_flags_against(&result->broad->contrast, result->suspects, needed, error);
  return remedy_holds(fewer) ? replace(&result->flags, g_steal_pointer(&fewer)) : fewer != NULL;
}

static bool find_alternatives(Attribution *result, Depth depth, GError **error) {
  if (!attribution_is_complete(result) || depth == DEPTH_FUNCTION)
    return true;
  return narrow_flags(result, result->fix, error) &&
         (depth < DEPTH_LINE || !result->culprits ||
          replace(&result->pragmas, pragmas_try(result->broad, result->culprits, error)));
}

/* A label needs no fix, and no culprit's own pairs if those of all suspects give one. */
static bool find_label(Attribution *result, GError **error) {
  const Broad *broad = result->broad;
  if (!broad->found || attribution_causes(result->pairs->results))
    return true;
  result->culprits = culprits_everywhere(broad);
  return details_find(result->culprits, broad, broad->builds, false, result->pairs, error);
}

static bool find_culprits(Attribution *result, Depth depth, GError **error) {
  const Broad *broad = result->broad;
  result->culprits =
      depth == DEPTH_MECHANISM ? culprits_everywhere(broad) : culprits_find(broad, error);
  result->fix =
      result->culprits ? narrow_to_fix(result->culprits, broad, result->pairs, depth, error) : NULL;
  return result->fix && pairs_complete(result->pairs, broad, result->culprits, error) &&
         callers_find(result->culprits, broad, error);
}

static bool find_cause_and_fix(Attribution *result, const Contrast *contrast, Depth depth,
                               GError **error) {
  const Broad *broad = result->broad;
  if (broad->found && !find_culprits(result, depth, error))
    return false;
  if (depth > DEPTH_MECHANISM && (!result->culprits || result->culprits->has_files)) {
    result->files = suspects_files(contrast, result->suspects, error);
    if (!result->files)
      return false;
  }
  if (result->fix && remedy_holds(result->fix) && !broad->leftover)
    return find_alternatives(result, depth, error);
  result->narrow_fix_failed = broad->found && !broad->leftover && !remedy_cures_leg(result->fix);
  return replace(&result->fix, widen_fix(contrast, broad, remedy_holds(result->flags), error));
}

Attribution *attribute(const Contrast *contrast, const ExplainOptions *options, GError **error) {
  gint64 deadline =
      options->budget > 0 ? g_get_monotonic_time() + (gint64)(options->budget * G_USEC_PER_SEC) : 0;
  g_autoptr(Attribution) result = g_new0(Attribution, 1);
  result->suspects = suspects_find(contrast, deadline, error);
  if (!result->suspects)
    return NULL;
  if (!options->label_only &&
      !replace(&result->flags, find_flags(contrast, result->suspects, options->depth, error)))
    return NULL;
  result->broad =
      broad_find(contrast, result->suspects, options->depth > DEPTH_MECHANISM, deadline, error);
  result->pairs = result->broad ? pairs_new(result->broad, error) : NULL;
  if (!result->pairs)
    return NULL;
  if (options->all_pairs && result->broad->found &&
      !pairs_add_all(result->pairs, result->broad, error))
    return NULL;
  bool found = options->label_only ? find_label(result, error)
                                   : find_cause_and_fix(result, contrast, options->depth, error);
  return found ? g_steal_pointer(&result) : NULL;
}

void attribution_free(Attribution *attribution) {
  remedy_free(attribution->flags);
  remedy_free(attribution->fix);
  remedy_free(attribution->pragmas);
  g_clear_pointer(&attribution->files, g_array_unref);
  g_clear_pointer(&attribution->culprits, culprits_free);
  g_clear_pointer(&attribution->pairs, pairs_free);
  g_clear_pointer(&attribution->broad, broad_free);
  g_clear_pointer(&attribution->suspects, suspects_free);
  g_free(attribution);
}

bool attribution_is_complete(const Attribution *attribution) {
  return attribution->broad->complete && !attribution->pairs->cut_short &&
         (!attribution->culprits || attribution->culprits->complete);
}

Remedy *attribution_best_remedy(const Attribution *attribution) {
  if (remedy_holds(attribution->fix))
    return attribution->fix;
  return remedy_holds(attribution->flags) ? attribution->flags : NULL;
}

const char *attribution_contradiction(const Attribution *attribution) {
  if (!attribution_is_complete(attribution))
    return NULL;
  if (attribution->broad->leftover)
    return "a difference remains with every mechanism off";
  return attribution->narrow_fix_failed ? "the fix did not hold in a rebuild" : NULL;
}
