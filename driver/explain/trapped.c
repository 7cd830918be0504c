#include "explain/trapped.h"

#include "abi/trap.h"
#include "explain/source.h"
#include "support/install.h"
#include "support/parallel.h"
#include "variants/listing.h"

/* What the traps may add to a run, in seconds. */
static const double trap_seconds = 60;

static char *archive_for(const Side *side) {
  g_autofree char *processor = side_processor(side);
  return install_runtime(processor, "libbmoa-trap.a", NULL);
}

bool trapped_is_possible(const Side *side) {
  g_autofree char *archive = archive_for(side);
  return archive != NULL;
}

/* Debug information changes no instruction. */
static bool compile_with_lines(unsigned index, void *data, GError **error) {
  const Trapped *trapped = data;
  const Side *side = trapped->contrast->sides[trapped->side];
  Unit unit = *side->pieces[index].unit;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)unit.flags);
  listing_add_debug_flags(unit.compiler, builder);
  bool has_flag = unit.compiler->family != COMPILER_FLANG;
  if (trapped->keeps_frames && has_flag)
    g_strv_builder_add(builder, "-fno-optimize-sibling-calls");
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  unit.flags = flags;
  unit.object = NULL;
  Workpiece piece = workpiece_with(&side->pieces[index], &unit);
  piece.keeps_frames = trapped->keeps_frames && !has_flag;
  trapped->objects[index] =
      side->strict ? side->switches[index]->strict(&piece, error) : edit_nothing(&piece, error);
  return trapped->objects[index] != NULL;
}

Trial *trapped_run(const Trapped *trapped, guint spared, GError **error) {
  const Side *side = trapped->contrast->sides[trapped->side];
  g_autoptr(GString) tags = g_string_new(BMOA_ENV_TRAP_SPARED "=,");
  for (guint i = 0; i < spared; i++)
    g_string_append_printf(tags, "%u,", trapped_site(trapped, i)->tag);
  char *environment[] = {trapped->kind == OUTPUT_NAN ? BMOA_ENV_TRAP "=" BMOA_TRAP_NAN
                                                     : BMOA_ENV_TRAP "=" BMOA_TRAP_INFINITY,
                         trapped->first ? tags->str : NULL, NULL};
  g_autofree char *archive = archive_for(side);
  char *flags[] = {"-Wl,--whole-archive", "-Xlinker", archive, "-Wl,--no-whole-archive", NULL};
  TrialRequest request = {trapped->objects, &(LinkEdit){flags, side->link.off}, .patient = true,
                          .environment = environment,
                          .timeout = side->engine->timeout + trap_seconds};
  return engine_try(side->engine, &request, error);
}

/* A library may have been loaded by a shorter name, such as libm.so.6 for libm.so.6.1. */
static const char *product_named(const Trapped *trapped, const char *name) {
  g_autoptr(GList) paths = g_hash_table_get_values(trapped->first->linked->replacements);
  for (const GList *path = paths; path && *name; path = path->next) {
    const char *own = strrchr(path->data, '/') + 1;
    if (g_str_equal(own, name) || (strstr(name, ".so") && g_str_has_prefix(own, name)))
      return path->data;
  }
  return NULL;
}

static bool is_of_user(const Trapped *trapped, Place place) {
  const Side *side = trapped->contrast->sides[trapped->side];
  for (unsigned i = 0; place.line && i < side_unit_count(side); i++)
    if (!source_path_is_of_library(trapped->contrast, place.file, unit_path(side->pieces[i].unit)))
      return true;
  return false;
}

json_t *trapped_place(const Trapped *trapped, guint site) {
  const Workpiece *piece = trapped->contrast->sides[trapped->side]->pieces;
  for (char **field = trapped_site(trapped, site)->frames; field[0] && field[1]; field += 2) {
    const char *product = product_named(trapped, field[1]);
    g_autoptr(GArray) frames = product ? frames_at(piece->unit, product, field[0]) : NULL;
    FOR_EACH (const Frame, frame, frames)
      if (is_of_user(trapped, frame->place))
        return json_pack("{so so si so}", "function", json_text(frame_name(frame)), "file",
                         json_text(contrast_short_path(trapped->contrast, frame->place.file)),
                         "line", frame->place.line, "source",
                         source_lines(frame->place.file, frame->place.line, frame->place.line));
  }
  return NULL;
}

Trapped *trapped_new(const Contrast *contrast, SideIndex side, OutputClass kind, bool keeps_frames,
                     GError **error) {
  unsigned units = side_unit_count(contrast->sides[side]);
  g_autoptr(Trapped) trapped = g_new(Trapped, 1);
  *trapped =
      (Trapped){contrast, side, kind, keeps_frames, .objects = g_new0(const Object *, units)};
  if (parallel_for(units, compile_with_lines, trapped, error))
    trapped->first = trapped_run(trapped, 0, error);
  if (!trapped->first)
    return NULL;
  trapped->sites = non_finite_sites(trapped->first->observation);
  return g_steal_pointer(&trapped);
}

void trapped_free(Trapped *trapped) {
  g_free((gpointer)trapped->objects);
  g_clear_pointer(&trapped->first, trial_unref);
  g_clear_pointer(&trapped->sites, g_array_unref);
  g_free(trapped);
}
