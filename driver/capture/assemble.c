#include "capture/assemble.h"

#include "capture/binary.h"
#include "capture/generators.h"
#include "capture/paths.h"

typedef struct {
  const Recording *recording;
  History *history;
  const Survey *survey;
  Build *build;
  GHashTable *made; /* Step -> its Unit or Product; NULL while that is being made */
  GPtrArray *ready_made;
} Assembly;

static bool add_arguments(Assembly *assembly, const Step *step, Product *product, GError **error);

bool refuse_leftover(const char *path, GError **error) {
  return fail(error,
              "%s was built before BMOA watched, so its commands are unknown." ADVICE_TO_CLEAN
              " What outlasts the cleaning then counts as ready-made.",
              path);
}

bool refuse_settings(const Recording *recording, const Step *step, GError **error) {
  return fail(error,
              "%s was built with other settings, and the build did not make it again.\n"
              "  then: %s\n  now:  %s" ADVICE_TO_CLEAN,
              *step->output ? step->output : step->source,
              *step->settings ? step->settings : "(none)",
              *recording->settings ? recording->settings : "(none)");
}

static bool check_settings(const Assembly *assembly, const Step *step, GError **error) {
  return g_str_equal(step->settings, assembly->recording->settings) ||
         refuse_settings(assembly->recording, step, error);
}

/* A library may be linked anew against another that uses its earlier self. */
static const Step *step_named(const Assembly *assembly, const char *argument) {
  const Step *step = history_step(assembly->history, argument + 1);
  const Step *latest = survey_latest(assembly->survey, step);
  void *made = NULL;
  bool is_circular = g_hash_table_lookup_extended(assembly->made, latest, NULL, &made) && !made;
  if (!is_circular)
    return latest;
  return latest != step ? step : NULL;
}

/* The copy compiles as if it lay where the source did. */
static void use_copy_of_source(Assembly *assembly, const Step *step, Unit *unit) {
  g_free(unit->source);
  unit->source = history_copy_path(assembly->history, step->source_digest, step->source);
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
  if (!history_has_source(assembly->history, step)) {
    g_autofree char *path = path_resolve(step->source, step->directory);
    fail(error, "%s has changed, and the build did not compile it again." ADVICE_TO_CLEAN, path);
    return NULL;
  }
  const Compiler *compiler = compiler_find(step->compiler, NULL, error);
  if (!compiler || !check_settings(assembly, step, error))
    return NULL;
  unit = build_add_unit(assembly->build, compiler, step->directory, step->source, step->language);
  unit->flags = g_strdupv((char **)step->words);
  unit->is_remembered = !step->fresh;
  if (history_holds(assembly->history, step->output, step->digest) &&
      binary_kind(step->output) == BINARY_OBJECT)
    unit->object = g_strdup(step->output);
  if (!history_source_is_intact(assembly->history, step))
    use_copy_of_source(assembly, step, unit);
  g_hash_table_insert(assembly->made, (void *)step, unit);
  return unit;
}

/* Only the archiver of the compiler's own LLVM is sure to index the bitcode of LTO. */
static char *archiver_for(const Product *archive) {
  for (guint i = 0; i < archive->arguments->len; i++) {
    const Unit *unit = g_array_index(archive->arguments, Argument, i).unit;
    char *archiver = unit && unit->compiler->family != COMPILER_GCC
                         ? compiler_tool(unit->compiler, "llvm-ar", NULL)
                         : NULL;
    if (archiver)
      return archiver;
  }
  return g_strdup("ar");
}

static const Product *product_of(Assembly *assembly, const Step *step, GError **error) {
  g_autoptr(Product) product = NULL;
  const Product *known = g_hash_table_lookup(assembly->made, step);
  if (known)
    return known;
  g_hash_table_insert(assembly->made, (void *)step, NULL);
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

/* For a file that every variant uses as it is. */
static bool check_origin(Assembly *assembly, const Step *step, Product *product, GError **error) {
  if (step->kind == STEP_LEFTOVER)
    return refuse_leftover(step->output, error);
  if (step->kind == STEP_ALTERED)
    return fail(error,
                "%s was written by a tool that BMOA cannot replay, such as objcopy, strip, ld -r "
                "or a statically linked compiler. Link the compiler's own objects instead.",
                step->output);
  if (!product->unchecked)
    product->unchecked = g_strdup(doubt_of_file(assembly->recording->doubts, step->digest));
  if (step->kind == STEP_READY_MADE)
    g_ptr_array_add(assembly->ready_made, (void *)step);
  for (const char *const *member = step->words; step->kind == STEP_ARCHIVE && *member; member++)
    if (!check_origin(assembly, history_step(assembly->history, *member + 1), product, error))
      return false;
  return true;
}

static bool add_step(Assembly *assembly, const Step *step, Product *product, GError **error) {
  Argument argument = {0};
  if (step->kind == STEP_RELOCATABLE)
    return add_arguments(assembly, step, product, error);
  if (step->kind == STEP_UNIT)
    argument.unit = unit_of(assembly, step, error);
  else if (step->kind == STEP_ARCHIVE || step_is_program(step))
    argument.product = product_of(assembly, step, error);
  else if (check_origin(assembly, step, product, error))
    argument.text = history_copy_path(assembly->history, step->digest, READY_OBJECT_NAME);
  if (argument.product && !product->unchecked)
    product->unchecked = g_strdup(argument.product->unchecked);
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
      return fail(error, "the record of how %s was built is damaged." ADVICE_TO_CLEAN,
                  step->output);
    if (**word == ARGUMENT_ORIGIN ? !check_origin(assembly, input, product, error)
                                  : !add_step(assembly, input, product, error))
      return false;
  }
  return true;
}

static gboolean is_unfinished(gpointer step G_GNUC_UNUSED, gpointer made,
                              gpointer data G_GNUC_UNUSED) {
  return made == NULL;
}

/* A program that cannot be replayed is an obstacle only to a run that loads it. */
static const Product *try_product(Assembly *assembly, const Step *step) {
  GError *refusal = NULL;
  const Product *product = product_of(assembly, step, &refusal);
  if (product)
    return product;
  g_hash_table_insert(assembly->build->refusals, g_strdup(step->output), refusal);
  g_hash_table_foreach_remove(assembly->made, is_unfinished, NULL);
  return NULL;
}

Build *assemble_build(const Recording *recording, const Survey *survey, const GPtrArray *programs,
                      const GPtrArray *starts, GPtrArray *ready_made, GError **error) {
  g_autoptr(Build) build = build_new(recording->root);
  g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
  Assembly assembly = {recording, recording->history, survey, build, made, ready_made};
  const GError *first_refusal = NULL;
  for (guint i = 0; i < programs->len; i++) {
    const Step *program = programs->pdata[i];
    if (!try_product(&assembly, program) && !first_refusal)
      first_refusal = g_hash_table_lookup(build->refusals, program->output);
  }
  if (first_refusal && !build_count_programs(build)) {
    g_propagate_error(error, g_error_copy(first_refusal));
    return NULL;
  }
  for (guint i = 0; i < starts->len; i++) {
    const Step *step = generator_program(recording->history, starts->pdata[i]);
    const Step *in_place = g_hash_table_lookup(survey->programs, step->output);
    const Product *program =
        try_product(&assembly, in_place && g_str_equal(in_place->id, step->id) ? in_place : step);
    if (program && program->unchecked)
      build_note_unchecked(build, program->unchecked);
    if (program)
      g_ptr_array_add(build->generators,
                      generator_new(recording->history, starts->pdata[i], program));
    else
      build_note_unchecked(build,
                           ((GError *)g_hash_table_lookup(build->refusals, step->output))->message);
  }
  return g_steal_pointer(&build);
}
