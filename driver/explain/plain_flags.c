#include "explain/plain_flags.h"

#include "support/progress.h"

/* With more permissions on than this, one flag takes them all away. */
enum { MAX_NAMED_PERMISSIONS = 2, NAMED_FILES = 3 };

static bool find_enabled(const Contrast *contrast, const Suspects *suspects,
                         BmoaMechanisms *enabled, GError **error) {
  for (unsigned i = 0; i < suspects->unit_count * SIDE_COUNT; i++) {
    const Side *side = contrast->sides[i % SIDE_COUNT];
    const Workpiece *piece = &side->pieces[i / SIDE_COUNT];
    BmoaMechanisms own = 0;
    if (suspects->needed[i / SIDE_COUNT] && !side->strict &&
        !flags_enabled(piece->store, piece->unit, &own, error))
      return false;
    *enabled |= own;
  }
  return true;
}

Remedy *plain_flags_against(const Contrast *contrast, const Suspects *suspects,
                            BmoaMechanisms mechanisms, GError **error) {
  return remedy_try(contrast, (Remedy){FLAGS_NAMED, mechanisms, .only_units = suspects->needed},
                    error);
}

Remedy *plain_flags_find(const Contrast *contrast, const Suspects *suspects, GError **error) {
  progress_step("trying plain flags");
  BmoaMechanisms enabled = 0;
  BmoaMechanisms in_links = 0;
  if (!find_enabled(contrast, suspects, &enabled, error) ||
      (suspects_have_link(suspects) && !contrast_link_mechanisms(contrast, &in_links, error)))
    return NULL;
  BmoaMechanisms permissions = enabled & mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  /* Compilers fuse unless they are told not to. */
  BmoaMechanisms always = BMOA_ONLY(BMOA_CONTRACTION) | in_links | contrast_also_off(contrast) |
                          (enabled & mechanisms_of_stage(BMOA_STAGE_BACK_END));
  const Remedy ladder[] = {{FLAGS_NAMED, .flags_off = always | permissions},
                           {FLAGS_NO_FAST_MATH, .flags_off = always},
                           {FLAGS_STRICT, .flags_off = always}};
  const bool worth_trying[] = {__builtin_popcount(permissions) <= MAX_NAMED_PERMISSIONS,
                               permissions != 0, true};
  g_autoptr(Remedy) remedy = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(ladder) && !remedy_holds(remedy); i++) {
    if (!worth_trying[i])
      continue;
    Remedy model = ladder[i];
    model.only_units = suspects->needed;
    remedy_free(remedy);
    remedy = remedy_try(contrast, model, error);
    /* A file that both sides compile alike may have to change with the suspects. */
    if (remedy_cures_leg(remedy) && !remedy_holds(remedy)) {
      remedy_free(remedy);
      remedy = remedy_try(contrast, ladder[i], error);
    }
    if (!remedy)
      return NULL;
  }
  return g_steal_pointer(&remedy);
}

void plain_flags_announce(const Contrast *contrast, const Remedy *remedy, double seconds_left) {
  const Side *side = contrast->sides[CANDIDATE];
  g_autoptr(GString) text = g_string_new(NULL);
  unsigned files = 0;
  for (unsigned i = 0; i < side_unit_count(side); i++) {
    if ((remedy->only_units && !remedy->only_units[i]) || ++files > NAMED_FILES)
      continue;
    g_autofree char *flags = files == 1 ? remedy_compile_flags(remedy, side, i, NULL) : NULL;
    if (flags)
      g_string_append_printf(text, "%s for", flags);
    g_string_append_printf(text, "%s %s", flags ? "" : ",",
                           contrast_short_path(contrast, contrast_source(contrast, i)));
  }
  if (files > NAMED_FILES)
    g_string_append_printf(text, " and %u more files", files - NAMED_FILES);
  g_autofree char *link = remedy_link_flags(contrast, remedy);
  if (*link)
    g_string_append_printf(text, "%s%s for the link", files ? ", and " : "", link);
  progress_expect(seconds_left);
  progress_note("verified cure: add %s; finding a narrower one takes about %.0f s", text->str,
                MAX(seconds_left, 1));
}
