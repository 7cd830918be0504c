#include "capture/other_compiler.h"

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

static const Compiler *compiler_in_place_of(const Compiler *original, const char *name,
                                            GError **error) {
  if (!name)
    return original;
  g_autofree char *sibling = sibling_name(name, original);
  return compiler_find(sibling, NULL, error);
}

/* One call of a compiler, and the call that takes its place. */
typedef struct {
  const Compiler *own, *other;
  char *const *added;
} Change;

static char *family_of_processor(const Compiler *compiler, char *const *flags) {
  g_autofree char *processor = compiler_target_processor(compiler, flags);
  return g_strdup(g_str_equal(processor, "i386") ? "x86_64" : processor);
}

/* The -m flags of `flags` mean nothing to another family of processors. Returns which they are. */
static bool *flags_left_behind(const Change *change, char **flags) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)flags);
  g_strv_builder_addv(builder, (const char **)change->added);
  g_auto(GStrv) all = g_strv_builder_end(builder);
  g_autofree char *before = family_of_processor(change->own, flags);
  g_autofree char *after = family_of_processor(change->other, all);
  bool *left = g_new0(bool, g_strv_length(flags) + 1);
  for (guint i = 0; flags[i] && !g_str_equal(before, after); i++) {
    bool is_passed_on = g_str_equal(flags[i], "-mllvm") || g_str_has_prefix(flags[i], "-X");
    if (is_passed_on && flags[i + 1])
      i++;
    else
      left[i] = g_str_has_prefix(flags[i], "-m");
  }
  return left;
}

static void change_unit(Unit *unit, const Change *change) {
  g_auto(GStrv) own = unit->flags;
  g_autofree bool *left = flags_left_behind(change, own);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (guint i = 0; own[i]; i++)
    if (!left[i])
      g_strv_builder_add(flags, own[i]);
  g_strv_builder_addv(flags, (const char **)change->added);
  unit->flags = g_strv_builder_end(flags);
  unit->compiler = change->other;
}

static void change_link(Product *product, const Change *change) {
  g_auto(GStrv) own = product_flags(product);
  g_autofree bool *left = flags_left_behind(change, own);
  product_drop_flags(product, left);
  product_add_texts(product, change->added);
  product->linker = change->other;
}

Build *build_with(const Build *build, const char *words, GError **error) {
  g_auto(GStrv) split = NULL;
  if (!g_shell_parse_argv(words, NULL, &split, error))
    return NULL;
  const char *name = split[0][0] == '-' ? NULL : split[0];
  char *const *added = name ? split + 1 : split;
  g_autoptr(Build) other = build_copy(build);
  for (guint i = 0; i < other->units->len; i++) {
    Unit *unit = other->units->pdata[i];
    Change change = {unit->compiler, compiler_in_place_of(unit->compiler, name, error), added};
    if (!change.other)
      return NULL;
    change_unit(unit, &change);
  }
  for (guint i = 0; i < other->products->len; i++) {
    Product *product = other->products->pdata[i];
    if (!product->linker)
      continue;
    Change change = {product->linker, compiler_in_place_of(product->linker, name, error), added};
    if (!change.other)
      return NULL;
    change_link(product, &change);
  }
  return g_steal_pointer(&other);
}
