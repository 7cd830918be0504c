#include "capture/assemble.h"

#include "capture/binary.h"
#include "capture/paths.h"

#include <stdio.h>

#define ADVICE                                                                                     \
  "\nClean the build (`make clean`, `ninja clean` or `cmake --build DIR --target clean`) and run " \
  "this command again."

typedef struct {
  Recording *recording;
  Ledger *ledger;
  const Survey *survey;
  Build *build;
  GHashTable *made;      /* Step -> its Unit or Product; NULL while that is being made */
  GHashTable *needed;    /* the set of steps to remember */
  GHashTable *copies;    /* the set of the digests of the copies to keep */
  GPtrArray *ready_made; /* the paths to tell the user about */
} Assembly;

static bool add_arguments(Assembly *assembly, const Step *step, Product *product, GError **error);

static bool source_is_intact(Ledger *ledger, const Step *unit) {
  g_autofree char *path = path_resolve(unit->source, unit->directory);
  return ledger_holds(ledger, path, unit->source_digest);
}

static bool source_is_available(Ledger *ledger, const Step *unit) {
  g_autofree char *copy = ledger_copy_path(ledger, unit->source_digest, unit->source);
  return source_is_intact(ledger, unit) || g_file_test(copy, G_FILE_TEST_EXISTS);
}

/* A shared library may have been linked again without the programs that use it. */
static const Step *step_named(const Assembly *assembly, const char *argument) {
  const Step *step = ledger_step(assembly->ledger, argument + 1);
  if (!step || step->kind != STEP_SHARED)
    return step;
  const Step *current = g_hash_table_lookup(assembly->survey->programs, step->output);
  void *product = NULL;
  bool is_circular =
      g_hash_table_lookup_extended(assembly->made, current, NULL, &product) && !product;
  return current && !is_circular ? current : step;
}

static bool check_settings(const Assembly *assembly, const Step *step, GError **error) {
  const char *now = assembly->recording->settings;
  return g_str_equal(step->settings, now) ||
         fail(error,
              "%s was built with other settings, and the build did not make it again.\n"
              "  then: %s\n  now:  %s" ADVICE,
              *step->output ? step->output : step->source,
              *step->settings ? step->settings : "(none)", *now ? now : "(none)");
}

/* The copy compiles as if it lay where the source did. */
static void use_copy_of_source(Assembly *assembly, const Step *step, Unit *unit) {
  g_free(unit->source);
  unit->source = ledger_copy_path(assembly->ledger, step->source_digest, step->source);
  g_hash_table_add(assembly->copies, (char *)step->source_digest);
  g_autofree char *folder = g_path_get_dirname(step->source);
  g_autofree char *map = g_strconcat("-fmacro-prefix-map=", unit->source, "=", step->source, NULL);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  if (unit->language == LANGUAGE_FORTRAN)
    g_strv_builder_add_many(flags, "-I", folder, NULL);
  else
    g_strv_builder_add_many(flags, "-iquote", folder, map, NULL);
  g_strv_builder_addv(flags, (const char **)unit->flags);
  g_strfreev(unit->flags);
  unit->flags = g_strv_builder_end(flags);
}

static const Unit *unit_of(Assembly *assembly, const Step *step, GError **error) {
  Unit *unit = g_hash_table_lookup(assembly->made, step);
  if (unit)
    return unit;
  if (!source_is_available(assembly->ledger, step)) {
    g_autofree char *path = path_resolve(step->source, step->directory);
    fail(error, "%s has changed, and the build did not compile it again." ADVICE, path);
    return NULL;
  }
  const Compiler *compiler = compiler_find(step->compiler, NULL, error);
  if (!compiler || !check_settings(assembly, step, error))
    return NULL;
  unit = build_add_unit(assembly->build, compiler, step->directory, step->source, step->language);
  unit->flags = g_strdupv((char **)step->words);
  if (ledger_holds(assembly->ledger, step->output, step->digest) &&
      binary_kind(step->output) == BINARY_OBJECT)
    unit->object = g_strdup(step->output);
  if (!source_is_intact(assembly->ledger, step))
    use_copy_of_source(assembly, step, unit);
  g_hash_table_insert(assembly->made, (void *)step, unit);
  return unit;
}

/* Only the archiver of the compiler's own LLVM is sure to index the bitcode of LTO. */
static char *archiver_for(const Product *archive) {
  for (guint i = 0; i < archive->arguments->len; i++) {
    const Unit *unit = g_array_index(archive->arguments, Argument, i).unit;
    g_autofree char *program = unit ? path_resolve(unit->compiler->path, NULL) : NULL;
    g_autofree char *folder = unit ? g_path_get_dirname(program) : NULL;
    g_autofree char *archiver = unit ? g_build_filename(folder, "llvm-ar", NULL) : NULL;
    if (unit && unit->compiler->family != COMPILER_GCC &&
        g_file_test(archiver, G_FILE_TEST_IS_EXECUTABLE))
      return g_steal_pointer(&archiver);
  }
  return g_strdup("ar");
}

static const Product *product_of(Assembly *assembly, const Step *step, GError **error) {
  g_autoptr(Product) product = NULL;
  const Product *known = g_hash_table_lookup(assembly->made, step);
  if (known)
    return known;
  g_hash_table_insert(assembly->made, (void *)step, NULL);
  g_hash_table_add(assembly->needed, (void *)step);
  if (step->kind == STEP_ARCHIVE) {
    product = product_new(PRODUCT_ARCHIVE, step->output, assembly->build->root);
  } else {
    ProductKind kind = step->kind == STEP_SHARED ? PRODUCT_SHARED : PRODUCT_EXECUTABLE;
    product = product_new(kind, step->output, step->directory);
    product->linker = compiler_find(step->compiler, NULL, error);
    if (!product->linker || !check_settings(assembly, step, error))
      return NULL;
  }
  if (!add_arguments(assembly, step, product, error))
    return NULL;
  product->archiver = product->linker ? NULL : archiver_for(product);
  g_hash_table_insert(assembly->made, (void *)step, product);
  g_ptr_array_add(assembly->build->products, product);
  return g_steal_pointer(&product);
}

static bool refuse_leftover(const char *path, GError **error) {
  return fail(error,
              "%s was built before BMOA watched, so its commands are unknown." ADVICE
              " What outlasts the cleaning then counts as ready-made.",
              path);
}

/* For a file that every variant uses as it is. */
static bool check_origin(Assembly *assembly, const Step *step, GError **error) {
  g_hash_table_add(assembly->needed, (void *)step);
  if (step->kind == STEP_LEFTOVER)
    return refuse_leftover(step->output, error);
  if (step->kind == STEP_ALTERED)
    return fail(error,
                "%s was written by a tool that BMOA cannot replay, such as objcopy, strip, ld -r "
                "or a statically linked compiler. Link the compiler's own objects instead.",
                step->output);
  if (step->kind == STEP_READY_MADE)
    g_ptr_array_add(assembly->ready_made, (char *)step->output);
  for (const char *const *member = step->words; step->kind == STEP_ARCHIVE && *member; member++)
    if (!check_origin(assembly, ledger_step(assembly->ledger, *member + 1), error))
      return false;
  return true;
}

static bool add_step(Assembly *assembly, const Step *step, Product *product, GError **error) {
  Argument argument = {0};
  g_hash_table_add(assembly->needed, (void *)step);
  if (step->kind == STEP_RELOCATABLE)
    return add_arguments(assembly, step, product, error);
  if (step->kind == STEP_UNIT)
    argument.unit = unit_of(assembly, step, error);
  else if (step->kind == STEP_ARCHIVE || step_is_program(step))
    argument.product = product_of(assembly, step, error);
  else if (check_origin(assembly, step, error)) {
    argument.text = ledger_copy_path(assembly->ledger, step->digest, READY_OBJECT_NAME);
    g_hash_table_add(assembly->copies, (char *)step->digest);
  }
  g_array_append_val(product->arguments, argument);
  return argument.unit || argument.product || argument.text;
}

/* The objects of a link with -r stand in for its result; its flags do not apply to `product`. */
static bool add_arguments(Assembly *assembly, const Step *step, Product *product, GError **error) {
  for (const char *const *word = step->words; *word; word++) {
    if (**word == ARGUMENT_TEXT) {
      if (step->kind != STEP_RELOCATABLE)
        g_array_append_vals(product->arguments, &(Argument){.text = g_strdup(*word + 1)}, 1);
      continue;
    }
    const Step *input = step_named(assembly, *word);
    if (!input)
      return fail(error, "the record of how %s was built is damaged." ADVICE, step->output);
    if (**word == ARGUMENT_ORIGIN ? !check_origin(assembly, input, error)
                                  : !add_step(assembly, input, product, error))
      return false;
  }
  return true;
}

/* Whether a source behind `step` has changed since. `seen` is the set of steps found current. */
static bool is_outdated(const Assembly *assembly, const Step *step, GHashTable *seen) {
  if (!step || !g_hash_table_add(seen, (void *)step))
    return false;
  bool outdated = step->kind == STEP_UNIT && !source_is_available(assembly->ledger, step);
  for (const char *const *word = step->words; step->kind != STEP_UNIT && *word && !outdated; word++)
    outdated = **word == ARGUMENT_STEP && is_outdated(assembly, step_named(assembly, *word), seen);
  if (outdated)
    g_hash_table_remove(seen, step);
  return outdated;
}

/* The folder around `path` that CMake, Meson or Autoconf has configured for a build, or NULL. */
static char *configured_folder(const char *path, const char *root) {
  static const char *const markers[] = {"CMakeCache.txt", "meson-info", "config.status"};
  g_autofree char *folder = g_path_get_dirname(path);
  for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
    g_autofree char *marker = g_build_filename(folder, markers[i], NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&folder);
  }
  return path_is_below(folder, root) && !g_str_equal(folder, root) ? configured_folder(folder, root)
                                                                   : NULL;
}

/* A program that nobody watched is part of this build if it lies where the build has put one
 * before, or in the same configured folder as `product`. */
static bool check_stranger(Assembly *assembly, const char *path, const char *product,
                           GError **error) {
  g_autofree char *folder = configured_folder(path, assembly->build->root);
  if (!ledger_has_output(assembly->ledger, path) && !(folder && path_is_below(product, folder)))
    return true;
  Step step = {.kind = STEP_LEFTOVER, .output = path, .source = product};
  step.digest = ledger_digest(assembly->ledger, path);
  bool is_ready_made = step.digest && ledger_maker(assembly->ledger, step.digest, path);
  return is_ready_made ||
         (ledger_add(assembly->ledger, &step, error) && refuse_leftover(path, error));
}

static void note(const GPtrArray *paths, const char *what) {
  g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *first = NULL;
  for (guint i = 0; i < paths->len; i++) {
    char *file = step_file(&(Step){.output = paths->pdata[i]});
    first = first ? first : g_strdup(file);
    g_hash_table_add(files, file);
  }
  guint count = g_hash_table_size(files);
  if (count == 1)
    fprintf(stderr, "bmoa: note: %s, and so not analysed: %s\n", what, first);
  else if (count)
    fprintf(stderr, "bmoa: note: %s, and so not analysed: %s and %u more\n", what, first,
            count - 1);
}

static bool add_programs(Assembly *assembly, GError **error) {
  g_autoptr(GList) paths =
      g_list_sort(g_hash_table_get_keys(assembly->survey->programs), (GCompareFunc)strcmp);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) outdated = g_ptr_array_new();
  for (const GList *path = paths; path; path = path->next) {
    const Step *step = g_hash_table_lookup(assembly->survey->programs, path->data);
    /* It belongs to a target that this command does not build. */
    if (!step->fresh && is_outdated(assembly, step, seen))
      g_ptr_array_add(outdated, path->data);
    else if (!product_of(assembly, step, error))
      return false;
  }
  if (!assembly->build->products->len && outdated->len)
    return fail(error, "%s is older than its sources, and the build did not make it again." ADVICE,
                (char *)outdated->pdata[0]);
  if (!assembly->build->units->len)
    return fail(error, "the build command compiled and linked no program while BMOA watched. If "
                       "the tree is already built:" ADVICE
                       "\nOtherwise give a command that also links the program, with a dynamically "
                       "linked clang, flang or gcc.");
  const GPtrArray *strangers = assembly->survey->strangers;
  for (guint i = 0; i < strangers->len; i++)
    if (!check_stranger(assembly, strangers->pdata[i], g_list_last(paths)->data, error))
      return false;
  note(outdated, "older than its sources");
  note(strangers, "not built by this command");
  note(assembly->ready_made, "ready-made");
  return true;
}

/* Files that no program uses yet may be linked by a later command. */
static void keep_unused_steps(Assembly *assembly) {
  const GPtrArray *steps = ledger_steps(assembly->ledger);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    bool is_object = step->kind == STEP_UNIT || step->kind == STEP_ASSEMBLED;
    if (step->kind == STEP_READY_MADE
            ? *step->digest
            : is_object && ledger_maker(assembly->ledger, step->digest, step->output) == step &&
                  ledger_holds(assembly->ledger, step->output, step->digest))
      g_hash_table_add(assembly->needed, (void *)step);
  }
}

Build *assemble_build(Recording *recording, const Survey *survey, GError **error) {
  g_autoptr(Build) build = build_new(recording->root);
  g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) ready_made = g_ptr_array_new();
  Assembly assembly = {recording, recording->ledger, survey, build, made, needed,
                       copies,    ready_made};
  if (!add_programs(&assembly, error))
    return NULL;
  keep_unused_steps(&assembly);
  return ledger_prune(recording->ledger, needed, copies, error) ? g_steal_pointer(&build) : NULL;
}
