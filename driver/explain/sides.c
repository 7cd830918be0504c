#include "explain/sides.h"

#include "explain/catalog.h"
#include "support/parallel.h"

/* The driver of the same family for another language: clang-19 gives clang++-19. */
static char *sibling_name(const char *name, const Compiler *original) {
  static const struct {
    const char *c, *cxx, *fortran;
  } families[] = {{"clang", "clang++", "flang"}, {"gcc", "g++", "gfortran"}, {"cc", "c++", "f95"}};
  g_autofree char *original_name = g_path_get_basename(original->path);
  bool is_fortran = original->family == COMPILER_FLANG || strstr(original_name, "fortran");
  const char *slash = strrchr(name, '/');
  const char *base = slash ? slash + 1 : name;
  for (size_t i = 0; i < G_N_ELEMENTS(families) && !strstr(base, "++"); i++) {
    const char *stem = strstr(base, families[i].c);
    if (stem && (is_fortran || strstr(original_name, "++")))
      return g_strdup_printf("%.*s%s%s", (int)(stem - name), name,
                             is_fortran ? families[i].fortran : families[i].cxx,
                             stem + strlen(families[i].c));
  }
  return g_strdup(name);
}

static const Compiler *stand_in_for(const Compiler *original, const char *name, GError **error) {
  if (!name)
    return original;
  g_autofree char *sibling = sibling_name(name, original);
  return compiler_find(sibling, NULL, error);
}

static void free_baseline_unit(gpointer data) {
  Unit *unit = data;
  g_strfreev(unit->flags);
  g_free(unit);
}

/* The baseline repeats the candidate's commands with another compiler, more flags, or both. */
static bool describe_other_side(Analysis *analysis, GError **error) {
  g_auto(GStrv) words = NULL;
  if (!g_shell_parse_argv(analysis->options->baseline, NULL, &words, error)) {
    g_prefix_error(error, "--baseline: ");
    return false;
  }
  const char *name = words[0][0] == '-' ? NULL : words[0];
  analysis->baseline_link.flags = g_strdupv(name ? words + 1 : words);
  analysis->baseline_link.linkers = g_hash_table_new(NULL, NULL);
  analysis->baseline_units = g_ptr_array_new_with_free_func(free_baseline_unit);

  for (unsigned i = 0; i < analysis->subject_count; i++) {
    Workpiece *piece = &analysis->subjects[i].pieces[SIDE_BASELINE];
    Unit unit = *piece->unit;
    unit.compiler = stand_in_for(unit.compiler, name, error);
    if (!unit.compiler)
      return false;
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_addv(flags, (const char **)unit.flags);
    g_strv_builder_addv(flags, (const char **)analysis->baseline_link.flags);
    unit.flags = g_strv_builder_end(flags);
    unit.object = NULL;
    piece->unit = g_memdup2(&unit, sizeof unit);
    g_ptr_array_add(analysis->baseline_units, (gpointer)piece->unit);
  }
  const GPtrArray *products = analysis->engine->build->products;
  for (guint i = 0; i < products->len; i++) {
    const Compiler *linker = ((const Product *)products->pdata[i])->linker;
    const Compiler *other = linker ? stand_in_for(linker, name, error) : NULL;
    if (linker && !other)
      return false;
    g_hash_table_insert(analysis->baseline_link.linkers, (gpointer)linker, (gpointer)other);
  }
  return true;
}

bool side_link_mechanisms(const Analysis *analysis, Side side, BmoaMechanisms *enabled,
                          GError **error) {
  const LinkEdit *link = side == SIDE_BASELINE ? &analysis->baseline_link : &(LinkEdit){0};
  return flags_enabled_in_links(analysis->engine->store, analysis->engine->build, link, enabled,
                                error);
}

bool sides_find_plugin(const Analysis *analysis, Side *side) {
  *side = analysis->loads_plugin[SIDE_CANDIDATE] ? SIDE_CANDIDATE : SIDE_BASELINE;
  return analysis->loads_plugin[*side];
}

static bool build_subject(unsigned index, void *data, GError **error) {
  Analysis *analysis = data;
  Subject *subject = &analysis->subjects[index / SIDE_COUNT];
  Side side = index % SIDE_COUNT;
  subject->objects[side] = side == SIDE_BASELINE && !analysis_is_across(analysis)
                               ? edit_strict(&subject->pieces[side], error)
                               : edit_nothing(&subject->pieces[side], error);
  return subject->objects[side] != NULL;
}

static bool make_strict(unsigned index, void *data, GError **error) {
  const Analysis *analysis = data;
  Side side = SIDE_CANDIDATE;
  return !sides_find_plugin(analysis, &side) ||
         edit_strict_facts(&analysis->subjects[index].pieces[side], error);
}

static bool learn_facts(Analysis *analysis, GError **error) {
  if (!parallel_for(analysis->subject_count, make_strict, analysis, error))
    return false;
  Side side = SIDE_CANDIDATE;
  for (unsigned i = 0; i < analysis->subject_count && sides_find_plugin(analysis, &side); i++) {
    Subject *subject = &analysis->subjects[i];
    subject->strict_facts = edit_strict_facts(&subject->pieces[side], NULL);
    catalog_learn_names(analysis->catalog, subject->strict_facts);
    comparator_add_sites(analysis->comparator, json_object_get(subject->strict_facts, "outputs"));
  }
  return true;
}

bool sides_build(Analysis *analysis, GError **error) {
  const Engine *engine = analysis->engine;
  analysis->subject_count = engine->build->units->len;
  analysis->subjects = g_new0(Subject, analysis->subject_count);
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    const Unit *unit = engine->build->units->pdata[i];
    Workpiece piece = {engine->store, unit, analysis->options->returns};
    analysis->subjects[i] =
        (Subject){.pieces = {piece, piece},
                  .path = g_canonicalize_filename(unit->source, unit->directory),
                  .functions = g_hash_table_new(NULL, NULL)};
  }
  if (analysis_is_across(analysis)
          ? !describe_other_side(analysis, error)
          : !side_link_mechanisms(analysis, SIDE_CANDIDATE, &analysis->baseline_link.off, error))
    return false;

  for (Side side = 0; side < SIDE_COUNT; side++) {
    analysis->loads_plugin[side] = true;
    for (unsigned i = 0; i < analysis->subject_count; i++)
      if (!compiler_takes_plugin(analysis->subjects[i].pieces[side].unit->compiler, NULL))
        analysis->loads_plugin[side] = false;
  }
  return parallel_for(analysis->subject_count * SIDE_COUNT, build_subject, analysis, error) &&
         learn_facts(analysis, error);
}
