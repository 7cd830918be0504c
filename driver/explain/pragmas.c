#include "explain/pragmas.h"

#include "explain/source.h"
#include "support/progress.h"

/* NULL if a culprit takes no edit. */
static GArray *edits_of(const Contrast *contrast, const Culprits *culprits) {
  const Side *side = contrast->sides[CANDIDATE];
  g_autoptr(GArray) edits = source_edits_new();
  FOR_EACH (const Culprit, culprit, culprits->list) {
    const Function *function = culprit->function;
    BmoaMechanisms off = plan_mechanisms_in(culprit->toggles, function) | culprit->spliced;
    if (!function || function->with_inlined || source_is_of_library(contrast, function))
      return NULL;
    if (!off)
      continue;
    g_array_append_vals(edits, &(SourceEdit){.function = function->facts}, 1);
    if (!side->switches[function->unit]->advise(&side->pieces[function->unit], off,
                                                &g_array_index(edits, SourceEdit, edits->len - 1)))
      return NULL;
  }
  return edits->len ? g_steal_pointer(&edits) : NULL;
}

Remedy *pragmas_try(const Broad *broad, const Culprits *culprits, GError **error) {
  const Contrast *contrast = &broad->contrast;
  GArray *edits = culprits->list->len <= FEW_CULPRITS ? edits_of(contrast, culprits) : NULL;
  if (!edits)
    return g_new0(Remedy, 1);
  progress_step("trying pragmas");
  Remedy model = {.flags_off = plan_mechanisms_in(culprits->rest, NULL) &
                               ~mechanisms_of_stage(BMOA_STAGE_FRONT_END),
                  .catalog = broad->catalog,
                  .edits = edits};
  return remedy_try(contrast, model, error);
}
