/* Finds the files that matter by mixing objects, which costs links and no compiles, and then which
 * mechanisms could be at work in them. */
#include "explain/catalog.h"
#include "explain/plan.h"
#include "explain/sides.h"
#include "support/parallel.h"
#include "support/progress.h"

static bool calls_math(const json_t *facts) {
  const json_t *functions = json_object_get(facts, "functions");
  for (size_t i = 0; i < json_array_size(functions); i++)
    if (json_is_true(json_object_get(json_array_get(functions, i), "math_calls")))
      return true;
  return false;
}

static bool macros_select_source(const Workpiece *piece, bool *selects, GError **error) {
  const Object *texts[2] = {NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    flags_add_off(piece->unit->compiler, i ? BMOA_ONLY(BMOA_SOURCE_MACRO) : 0, builder);
    g_strv_builder_add_many(builder, "-E", "-P", NULL);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    texts[i] = compile_source(piece->store, piece->unit, flags, error);
    if (!texts[i])
      return false;
  }
  *selects = strcmp(texts[0]->digest, texts[1]->digest) != 0;
  return true;
}

/* The mechanisms of the front and back end that are on and have something to act on. */
static bool add_flag_mechanisms(Subject *subject, const Workpiece *piece, const json_t *facts,
                                GError **error) {
  BmoaMechanisms enabled = 0;
  bool selects = false;
  if (!flags_enabled(piece->store, piece->unit, &enabled, error) ||
      ((enabled & BMOA_ONLY(BMOA_SOURCE_MACRO)) && !macros_select_source(piece, &selects, error)))
    return false;
  if (!selects && !calls_math(facts))
    enabled &= ~(BMOA_ONLY(BMOA_MATH_ERRNO) | BMOA_ONLY(BMOA_VECTOR_LIBRARY));
  if (!selects && !json_is_true(json_object_get(subject->strict_facts, "complex_calls")))
    enabled &= ~BMOA_ONLY(BMOA_COMPLEX_RANGE);
  if (!selects)
    enabled &= ~BMOA_ONLY(BMOA_SOURCE_MACRO);
  subject->present |= enabled;
  return true;
}

static unsigned side_count_of(const Analysis *analysis) {
  return analysis_is_across(analysis) ? SIDE_COUNT : 1;
}

static bool examine(unsigned index, void *data, GError **error) {
  const Analysis *analysis = data;
  Subject *subject = &analysis->subjects[index];
  for (Side side = 0; side < side_count_of(analysis) && subject->suspect; side++) {
    const json_t *facts = edit_facts(&subject->pieces[side], 0, error);
    if (!facts || !add_flag_mechanisms(subject, &subject->pieces[side], facts, error))
      return false;
  }
  return true;
}

static bool examine_suspects(Analysis *analysis, GError **error) {
  if (!parallel_for(analysis->subject_count, examine, analysis, error))
    return false;
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    Subject *subject = &analysis->subjects[i];
    for (Side side = 0; side < side_count_of(analysis) && subject->suspect; side++)
      catalog_add_suspect(analysis->catalog, subject, edit_facts(&subject->pieces[side], 0, NULL));
    analysis->present |= subject->present;
  }
  return true;
}

static bool objects_differ(const Subject *subject) {
  return strcmp(subject->objects[SIDE_CANDIDATE]->digest,
                subject->objects[SIDE_BASELINE]->digest) != 0;
}

bool widen_suspects(Analysis *analysis, GError **error) {
  for (unsigned i = 0; i < analysis->subject_count; i++)
    analysis->subjects[i].suspect |= objects_differ(&analysis->subjects[i]);
  return examine_suspects(analysis, error);
}

/* Units without floating-point code come first and together, to be cleared in one step. */
static Plan *differing_parts(Analysis *analysis) {
  Plan *parts = plan_new();
  if (analysis_is_across(analysis) || analysis->baseline_link.off)
    plan_add(parts, (Toggle){.scope = SCOPE_LINK});
  for (int computes = 0; computes <= 1; computes++) {
    for (unsigned i = 0; i < analysis->subject_count; i++) {
      Subject *subject = &analysis->subjects[i];
      if (objects_differ(subject) &&
          computes == (json_array_size(json_object_get(subject->strict_facts, "functions")) > 0))
        plan_add(parts, (Toggle){.scope = SCOPE_UNIT, .subject = subject});
    }
  }
  return parts;
}

bool find_suspects(Analysis *analysis, GError **error) {
  progress_step("finding the files");
  Plan *parts = analysis->file_plan = differing_parts(analysis);
  bool restores = false;
  g_autoptr(GError) problem = NULL;
  if (!plan_narrow(analysis, NULL, parts, &restores, &problem)) {
    /* Two compilers' objects may not link together, with LTO or OpenMP for instance. */
    if (!analysis_is_across(analysis)) {
      g_propagate_error(error, g_steal_pointer(&problem));
      return false;
    }
    record_set_context(analysis->program_record, "not_localized", json_text(problem->message));
    g_array_set_size(parts, 0);
  }
  for (guint i = 0; i < parts->len; i++) {
    if (plan_at(parts, i)->subject)
      plan_at(parts, i)->subject->suspect = true;
    else
      analysis->link_suspect = true;
  }

  for (Side side = 0; side < side_count_of(analysis); side++) {
    BmoaMechanisms in_links = 0;
    if (!side_link_mechanisms(analysis, side, &in_links, error))
      return false;
    analysis->present |= in_links;
  }
  return !analysis_can_toggle(analysis) || examine_suspects(analysis, error);
}
