#include "switches/side.h"

#include "support/parallel.h"

static Side *side_new(const Engine *engine, char *const *returns) {
  const GPtrArray *units = engine->build->units;
  Side side = {.engine = engine,
               .pieces = g_new(Workpiece, units->len),
               .switches = g_new(const Switches *, units->len),
               .objects = g_new0(const Object *, units->len),
               .name = "across-compiler",
               .local_name = "across-compiler"};
  for (guint i = 0; i < units->len; i++)
    side.pieces[i] = (Workpiece){engine->store, units->pdata[i], returns};
  return g_memdup2(&side, sizeof side);
}

void side_free(Side *side) {
  g_free(side->pieces);
  g_free((gpointer)side->switches);
  g_free((gpointer)side->objects);
  g_clear_pointer(&side->units, g_ptr_array_unref);
  g_clear_pointer(&side->link.linkers, g_hash_table_unref);
  g_strfreev((char **)side->link.flags);
  g_free(side);
}

static bool build_unit(unsigned index, void *data, GError **error) {
  Side *side = data;
  const Workpiece *piece = &side->pieces[index];
  side->switches[index] = switches_for(piece->unit->compiler);
  side->objects[index] =
      side->strict ? side->switches[index]->strict(piece, error) : edit_nothing(piece, error);
  return side->objects[index] != NULL;
}

static Side *build(Side **side, GError **error) {
  return parallel_for(side_unit_count(*side), build_unit, *side, error) ? g_steal_pointer(side)
                                                                        : NULL;
}

Side *side_as_built(const Engine *engine, char *const *returns, GError **error) {
  g_autoptr(Side) side = side_new(engine, returns);
  return build(&side, error);
}

Side *side_strict(const Engine *engine, char *const *returns, GError **error) {
  g_autoptr(Side) side = side_new(engine, returns);
  side->strict = true;
  side->name = "strict-fp";
  side->local_name = "mechanism-local";
  return flags_enabled_in_links(engine->store, engine->build, &(LinkEdit){0}, &side->link.off,
                                error)
             ? build(&side, error)
             : NULL;
}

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

static void free_other_unit(gpointer data) {
  Unit *unit = data;
  g_strfreev(unit->flags);
  g_free(unit);
}

static bool replace_units(Side *side, const char *compiler, GError **error) {
  side->units = g_ptr_array_new_with_free_func(free_other_unit);
  for (unsigned i = 0; i < side_unit_count(side); i++) {
    Unit unit = *side->pieces[i].unit;
    unit.compiler = stand_in_for(unit.compiler, compiler, error);
    if (!unit.compiler)
      return false;
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_addv(flags, (const char **)unit.flags);
    g_strv_builder_addv(flags, (const char **)side->link.flags);
    unit.flags = g_strv_builder_end(flags);
    unit.object = NULL;
    g_ptr_array_add(side->units, g_memdup2(&unit, sizeof unit));
    side->pieces[i].unit = side->units->pdata[i];
  }
  return true;
}

static bool replace_linkers(Side *side, const char *compiler, GError **error) {
  side->link.linkers = g_hash_table_new(NULL, NULL);
  const GPtrArray *products = side->engine->build->products;
  for (guint i = 0; i < products->len; i++) {
    const Compiler *linker = ((const Product *)products->pdata[i])->linker;
    const Compiler *other = linker ? stand_in_for(linker, compiler, error) : NULL;
    if (linker && !other)
      return false;
    g_hash_table_insert(side->link.linkers, (gpointer)linker, (gpointer)other);
  }
  return true;
}

Side *side_with(const Engine *engine, char *const *returns, const char *words, GError **error) {
  g_auto(GStrv) split = NULL;
  if (!g_shell_parse_argv(words, NULL, &split, error)) {
    g_prefix_error(error, "--baseline: ");
    return NULL;
  }
  const char *compiler = split[0][0] == '-' ? NULL : split[0];
  g_autoptr(Side) side = side_new(engine, returns);
  side->link.flags = g_strdupv(compiler ? split + 1 : split);
  return replace_units(side, compiler, error) && replace_linkers(side, compiler, error)
             ? build(&side, error)
             : NULL;
}

typedef struct {
  const Side *side;
  const Variant *variant;
  const Object **objects;
} Assembly;

static bool assemble(unsigned index, void *data, GError **error) {
  const Assembly *assembly = data;
  assembly->objects[index] = assembly->side->objects[index];
  return assembly->variant->choose(assembly->side, index, assembly->variant->data,
                                   &assembly->objects[index], error);
}

Trial *side_try(const Side *side, const Variant *variant, GError **error) {
  g_autofree const Object **objects = g_new(const Object *, side_unit_count(side));
  if (!parallel_for(side_unit_count(side), assemble, &(Assembly){side, variant, objects}, error))
    return NULL;
  LinkEdit link = side->link;
  link.off |= variant->link_off;
  TrialRequest request = {.objects = objects,
                          .link = &link,
                          .repeat = variant->repeat,
                          .environment = variant->environment};
  return engine_try(side->engine, &request, error);
}
