#include "reference/stand_in.h"

#include "reference/modules.h"
#include "reference/refused_flags.h"
#include "support/install.h"
#include "support/parallel.h"

typedef struct {
  Store *store;
  Build *build;
  bool has_other_fortran;
} Copying;

static const Compiler *with_plugin(const char *name) {
  const Compiler *compiler = compiler_find(name, NULL, NULL);
  return compiler && compiler_takes_plugin(compiler, NULL) ? compiler : NULL;
}

/* The newest that this installation has a plugin for. */
static const Compiler *find_stand_in(Language language, GError **error) {
  static const char *const drivers[] = {
      [LANGUAGE_C] = "clang", [LANGUAGE_CXX] = "clang++", [LANGUAGE_FORTRAN] = "flang"};
  g_auto(GStrv) majors = install_plugin_majors();
  const Compiler *found = NULL;
  for (guint i = g_strv_length(majors); !found && i-- > 0;) {
    g_autofree char *name = g_strconcat(drivers[language], "-", majors[i], NULL);
    g_autofree char *plugin = install_plugin((int)g_ascii_strtoll(majors[i], NULL, 10), NULL);
    g_autofree char *tools = plugin ? install_llvm_tools(plugin) : NULL;
    g_autofree char *own = tools ? g_build_filename(tools, drivers[language], NULL) : NULL;
    found = with_plugin(name);
    found = found || !own ? found : with_plugin(own);
  }
  found = found ? found : with_plugin(drivers[language]);
  if (!found)
    fail(error, "the reference needs a %s that can load the plugin, and none is installed",
         drivers[language]);
  return found;
}

/* Code that one compiler left for the link to finish is no use to another. */
static void add_own_flags(const Compiler *author, const Compiler *other, GStrvBuilder *flags) {
  g_autofree char *target = g_strconcat("--target=", author->processor, "-linux-gnu", NULL);
  if (!g_str_equal(author->processor, other->processor))
    g_strv_builder_add(flags, target);
  g_strv_builder_add(flags, "-fno-lto");
}

static bool convert_unit(unsigned index, void *data, GError **error) {
  static const char *const empty_sources[] = {
      [LANGUAGE_C] = "empty.c", [LANGUAGE_CXX] = "empty.cpp", [LANGUAGE_FORTRAN] = "empty.f90"};
  const Copying *copying = data;
  Unit *unit = copying->build->units->pdata[index];
  const Compiler *author = unit->compiler;
  if (compiler_takes_plugin(author, NULL))
    return true;
  unit->compiler = find_stand_in(unit->language, error);
  g_autofree char *empty =
      unit->compiler ? store_text(copying->store, empty_sources[unit->language], "\n", error)
                     : NULL;
  if (!empty)
    return false;
  g_auto(GStrv) given = unit->flags;
  FlagQuestion question = {copying->store, author, unit->compiler, unit->directory,
                           (char *[]){"-w", "-fsyntax-only", empty, NULL}};
  g_autofree bool *refused = flags_refused(&question, given);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (guint i = 0; given[i]; i++)
    if (!refused[i])
      g_strv_builder_add(flags, given[i]);
  add_own_flags(author, unit->compiler, flags);
  /* Unlike -w, this also covers what a new clang refuses and older compilers only warn of. */
  if (unit->language != LANGUAGE_FORTRAN)
    g_strv_builder_add(flags, "-Wno-everything");
  unit->flags = g_strv_builder_end(flags);
  return true;
}

static bool convert_units(Copying *copying, GError **error) {
  const GPtrArray *units = copying->build->units;
  g_autoptr(GPtrArray) fortran = g_ptr_array_new();
  for (guint i = 0; i < units->len; i++) {
    Unit *unit = units->pdata[i];
    if (unit->language == LANGUAGE_FORTRAN && !compiler_takes_plugin(unit->compiler, NULL))
      g_ptr_array_add(fortran, unit);
  }
  copying->has_other_fortran = fortran->len > 0;
  if (!parallel_for(units->len, convert_unit, copying, error) ||
      !modules_provide(copying->store, fortran, error))
    return false;
  build_forget_objects(copying->build);
  return true;
}

static void drop_refused_arguments(Store *store, const Compiler *author, Product *product) {
  g_auto(GStrv) flags = product_flags(product);
  FlagQuestion question = {store, author, product->linker, product->directory,
                           (char *[]){"-w", "-###", "/dev/null", NULL}};
  g_autofree bool *refused = flags_refused(&question, flags);
  product_drop_flags(product, refused);
}

/* Its objects need the stand-in's runtimes, such as those of Fortran and OpenMP. */
static bool convert_link(const Copying *copying, Product *product, GError **error) {
  const Compiler *author = product->linker;
  if (!copying->has_other_fortran && compiler_takes_plugin(author, NULL))
    return true;
  bool links_cxx = strstr(strrchr(author->path, '/'), "++");
  Language language = links_cxx ? LANGUAGE_CXX : LANGUAGE_C;
  product->linker = find_stand_in(copying->has_other_fortran ? LANGUAGE_FORTRAN : language, error);
  if (!product->linker)
    return false;
  drop_refused_arguments(copying->store, author, product);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (!compiler_takes_plugin(author, NULL))
    add_own_flags(author, product->linker, builder);
  if (links_cxx && copying->has_other_fortran)
    g_strv_builder_add(builder, "-lstdc++");
  /* Clang may call libm where GCC does not. */
  g_strv_builder_add(builder, "-lm");
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  product_add_texts(product, flags);
  return true;
}

StandIn *stand_in_new(const Build *build, const LadderSide *side, GError **error) {
  g_autoptr(StandIn) stand_in = g_new0(StandIn, 1);
  stand_in->build = build_copy(build);
  Copying copying = {side->pieces->store, stand_in->build, false};
  if (!convert_units(&copying, error))
    return NULL;
  for (guint i = 0; i < build->products->len; i++) {
    Product *product = stand_in->build->products->pdata[i];
    if (product->linker && !convert_link(&copying, product, error))
      return NULL;
  }
  Workpiece *pieces = g_memdup2(side->pieces, build->units->len * sizeof *pieces);
  for (guint i = 0; i < build->units->len; i++)
    pieces[i].unit = stand_in->build->units->pdata[i];
  stand_in->side = (LadderSide){
      .pieces = pieces, .build = stand_in->build, .engine = side->engine, .run = side->run};
  return g_steal_pointer(&stand_in);
}

static bool describe_unit(unsigned index, void *pieces, GError **error) {
  return edit_strict_facts((const Workpiece *)pieces + index, error) != NULL;
}

void stand_in_describe_outputs(const StandIn *stand_in, Comparator *comparator) {
  const Workpiece *pieces = stand_in->side.pieces;
  guint count = stand_in->build->units->len;
  bool compiles = parallel_for(count, describe_unit, (void *)pieces, NULL);
  for (guint i = 0; compiles && i < count; i++)
    comparator_add_sites(comparator, edit_strict_facts(&pieces[i], NULL)->outputs);
}

void stand_in_free(StandIn *stand_in) {
  g_free((gpointer)stand_in->side.pieces);
  build_free(stand_in->build);
  g_free(stand_in);
}
