#include "reference/ladder.h"

#include "reference/runs.h"
#include "support/progress.h"
#include "variants/shadow.h"

References *references_new(void) {
  References *references = g_new0(References, 1);
  references->list = g_array_new(FALSE, FALSE, sizeof(Reference));
  references->trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref);
  return references;
}

void references_add(References *references, Reference reference, Trial *trial) {
  reference.run = trial->observation;
  g_array_append_val(references->list, reference);
  g_ptr_array_add(references->trials, trial_ref(trial));
}

void references_free(References *references) {
  g_array_unref(references->list);
  g_ptr_array_unref(references->trials);
  g_free(references->failure);
  g_clear_pointer(&references->stable_build, build_free);
  g_free(references);
}

static bool takes_plugin(const LadderRequest *request, const LadderSide *side) {
  for (guint i = 0; side->pieces && i < ladder_unit_count(request); i++)
    if (!compiler_takes_plugin(side->pieces[i].unit->compiler, NULL))
      return false;
  return side->pieces != NULL;
}

static bool add_shadow(const LadderRequest *request, const LadderSide *side, Reference reference,
                       References *references, GError **error) {
  if (!request->build)
    progress_step("computing the reference (%s, %d bits)", reference_kind_names[reference.kind],
                  reference.bits);
  g_autoptr(GError) failure = NULL;
  g_autofree const Object **objects = reference_compile(request, side, reference.kind, &failure);
  if (!objects) {
    references->failure = g_strdup(failure->message);
    g_array_set_size(references->list, 0);
    g_ptr_array_set_size(references->trials, 0);
    return true;
  }
  g_autoptr(Trial) trial = reference_run(request, side, objects, &reference, error);
  if (!trial)
    return false;
  references_add(references, reference, trial);
  comparator_learn_types(request->comparator, trial->observation);
  return true;
}

static bool is_settled(const LadderRequest *request, const References *references) {
  for (size_t i = 0; i < request->pair_count; i++) {
    const TrialPair *pair = &request->pairs[i];
    g_autoptr(json_t) description = comparator_describe(
        request->comparator, pair->base->observation, pair->changed->observation,
        (const Reference *)references->list->data, references->list->len);
    if (!json_is_true(json_object_get(description, "settled")))
      return false;
  }
  return true;
}

static const Trial *last_trial(const References *references) {
  return references->trials->pdata[references->trials->len - 1];
}

static bool climb(const LadderRequest *request, const LadderSide *side, References *references,
                  GError **error) {
  if (!add_shadow(request, side, (Reference){.kind = REFERENCE_WIDE, .bits = WIDE_BITS}, references,
                  error))
    return false;
  for (int bits = FIRST_MPFR_BITS; bits <= LAST_MPFR_BITS && !references->failure; bits *= 2) {
    if (!add_shadow(request, side, (Reference){.kind = REFERENCE_MPFR, .bits = bits}, references,
                    error))
      return false;
    if (references->failure || last_trial(references)->status.end == RUN_TIMED_OUT ||
        is_settled(request, references))
      break;
  }
  return true;
}

static bool add_shadows(const LadderRequest *request, References *references, GError **error) {
  const LadderSide *side =
      takes_plugin(request, &request->candidate) ? &request->candidate : &request->baseline;
  if (request->choice == USE_NONE || request->choice == USE_STABLE || !takes_plugin(request, side))
    return true;
  Reference only = {.kind = REFERENCE_WIDE, .bits = WIDE_BITS};
  if (request->choice == USE_MPFR)
    only = (Reference){.kind = REFERENCE_MPFR,
                       .bits = request->bits ? request->bits : FIRST_MPFR_BITS};
  else if (request->choice != USE_WIDE)
    return climb(request, side, references, error);
  return add_shadow(request, side, only, references, error);
}

References *ladder_climb(const LadderRequest *request, GError **error) {
  g_autoptr(References) references = references_new();
  if (request->stable) {
    g_autoptr(Trial) trial = reference_run_stable(request, &references->stable_build, error);
    if (!trial) {
      g_prefix_error(error, "--stable: ");
      return NULL;
    }
    references_add(references, (Reference){.kind = REFERENCE_STABLE}, trial);
  }
  return add_shadows(request, references, error) ? g_steal_pointer(&references) : NULL;
}
