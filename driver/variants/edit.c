#include "variants/edit.h"

#include "abi/abi.h"
#include "abi/steps.h"
#include "capture/binary.h"
#include "support/files.h"
#include "variants/machine.h"
#include "variants/shadow.h"

#define BITCODE "front-end.bc"
#define FACTS "facts.json"
#define TRAIL "trail.json"

const char *workpiece_key(const Workpiece *piece) {
  const Unit *unit = piece->unit;
  g_autofree char *flags = digest_of_texts(unit->flags);
  g_autofree char *key =
      digest_of_texts((char *[]){unit->compiler->path, unit->directory, unit->source, flags, NULL});
  return g_intern_string(key);
}

static void add_option(const Workpiece *piece, const char *name, const char *value,
                       GStrvBuilder *flags) {
  flags_add_plugin_option(piece->unit->compiler, name, value, flags);
}

static void add_options(const Workpiece *piece, const char *name, char *const *values,
                        GStrvBuilder *flags) {
  for (; values && *values; values++)
    add_option(piece, name, *values, flags);
}

bool unit_has_assertions(const Unit *unit, const Object *object) {
  static const char *const helpers[] = {BMOA_ASSERTION_HELPERS};
  g_autoptr(GBytes) content =
      unit->language == LANGUAGE_CXX ? binary_read(object->path, NULL) : NULL;
  gsize size = 0;
  const void *data = content ? g_bytes_get_data(content, &size) : NULL;
  for (size_t i = 0; size && i < G_N_ELEMENTS(helpers); i++)
    if (memmem(data, size, helpers[i], strlen(helpers[i])))
      return compiler_takes_plugin(unit->compiler, NULL);
  return false;
}

/* Than a link can. */
static bool observes_more(const Workpiece *piece) {
  return piece->returns || piece->observes_assertions || piece->keeps_frames;
}

/* Compiles with the plugin, from source if `front_end` is NULL. */
static const Object *compile_with(const Workpiece *piece, const Object *front_end,
                                  GStrvBuilder *flags, const char *policy, GError **error) {
  if (!compiler_add_plugin_flags(piece->unit->compiler, flags, error))
    return NULL;
  add_options(piece, "observe-return", piece->returns, flags);
  if (piece->observes_assertions)
    add_option(piece, "observe-assertions", "true", flags);
  if (piece->keeps_frames)
    add_option(piece, "keep-frames", "true", flags);
  if (policy) {
    g_autofree char *path = store_text(piece->store, "variant.policy", policy, error);
    if (!path)
      return NULL;
    add_option(piece, "policy", path, flags);
  }
  g_auto(GStrv) words = g_strv_builder_end(flags);
  g_autofree char *bitcode = front_end ? g_build_filename(front_end->folder, BITCODE, NULL) : NULL;
  return compile_bitcode(piece->store, piece->unit, bitcode, words, error);
}

static const Object *compile_and_save(const Workpiece *piece, GStrvBuilder *flags,
                                      const char *policy, GError **error) {
  add_option(piece, "save-bitcode", OBJECT_FOLDER "/" BITCODE, flags);
  add_option(piece, "facts", OBJECT_FOLDER "/" FACTS, flags);
  return compile_with(piece, NULL, flags, policy, error);
}

typedef struct {
  const Workpiece *piece;
  BmoaMechanisms off;
} FrontEnd;

static const Object *run_front_end(const FrontEnd *order, bool with_trail, GError **error) {
  const Workpiece *piece = order->piece;
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  if (!flags_add_off_alone(piece->store, piece->unit, order->off, flags, error))
    return NULL;
  if (with_trail) {
    bool is_clang = piece->unit->compiler->family == COMPILER_CLANG;
    g_strv_builder_add(flags, is_clang ? "-fno-discard-value-names" : "-g");
    add_option(piece, "trail", OBJECT_FOLDER "/" TRAIL, flags);
    add_option(piece, "trail-debug-info", "true", flags);
  }
  return compile_and_save(piece, flags, NULL, error);
}

/* The trail only guides and corroborates, so an analysis goes on where it cannot be made. */
static void *load_front_end(void *order, GError **error) {
  const Object *object = run_front_end(order, true, NULL);
  return (void *)(object ? object : run_front_end(order, false, error));
}

/* It goes on through the passes, which leave their trail. */
static const Object *front_end_without(const Workpiece *piece, BmoaMechanisms off, GError **error) {
  g_autofree char *key = g_strdup_printf("front end %s %u", workpiece_key(piece), off);
  return store_remember(piece->store, key, load_front_end, &(FrontEnd){piece, off}, NULL, error);
}

const Object *edit_nothing(const Workpiece *piece, GError **error) {
  return observes_more(piece) ? edit_from_source(piece, NULL, NULL, error)
                              : compile_as_built(piece->store, piece->unit, error);
}

static void add_stop(const Workpiece *piece, const Stop *stop, GStrvBuilder *flags) {
  const char *const options[][2] = {{"steps", OBJECT_FOLDER},
                                    {"steps-function", stop->symbol},
                                    {"stop-after", stop->after},
                                    {"skip-after", stop->skip_after}};
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    if (options[i][1])
      add_option(piece, options[i][0], options[i][1], flags);
  if (piece->unit->compiler->family == COMPILER_CLANG)
    g_strv_builder_add(flags, "-fno-discard-value-names");
}

/* The module has had its policy, and observes what it has to. */
static const Object *run_back_end(const Workpiece *piece, const Edit *edit, GError **error) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_off(piece->store, piece->unit, edit->flags_off, flags);
  add_stop(piece, &(Stop){.skip_after = BMOA_STEPS_FRONT_END}, flags);
  if (!compiler_add_plugin_flags(piece->unit->compiler, flags, error))
    return NULL;
  g_auto(GStrv) words = g_strv_builder_end(flags);
  g_autofree char *module =
      g_build_filename(edit->stop->optimized_by->folder, BMOA_STEPS_MODULE, NULL);
  return compile_bitcode(piece->store, piece->unit, module, words, error);
}

const Object *edit_unit(const Workpiece *piece, const Edit *edit, GError **error) {
  const Stop *stop = edit->stop;
  if (stop && stop->optimized_by)
    return run_back_end(piece, edit, error);
  const Workpiece *author = stop && stop->front_end_of ? stop->front_end_of : piece;
  BmoaMechanisms front_end_off = edit->flags_off & mechanisms_of_stage(BMOA_STAGE_FRONT_END);
  const Object *front_end = front_end_without(author, front_end_off, error);
  bool splices = edit->spliced && *edit->spliced;
  if (!front_end ||
      (edit->flags_off == front_end_off && !splices && !edit->policy && !edit->screen && !stop))
    return front_end;

  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_off(piece->store, piece->unit, edit->flags_off, flags);
  if (stop)
    add_stop(piece, stop, flags);
  if (edit->screen) {
    g_autofree char *order = store_text(piece->store, "screen.json", edit->screen, error);
    if (!order)
      return NULL;
    add_option(piece, "screen", order, flags);
    g_strv_builder_add(flags, "-fno-lto"); /* or its objects could not be joined */
  }
  if (splices) {
    const Object *donor = front_end_without(author, edit->donor_off, error);
    if (!donor)
      return NULL;
    g_autofree char *bitcode = g_build_filename(donor->folder, BITCODE, NULL);
    add_option(piece, "splice", bitcode, flags);
    add_options(piece, "splice-function", edit->spliced, flags);
  }
  return compile_with(piece, front_end, flags, edit->policy, error);
}

const Object *edit_from_source(const Workpiece *piece, char *const *flags, const char *policy,
                               GError **error) {
  if (!policy && !observes_more(piece))
    return compile_source(piece->store, piece->unit, flags, error);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (flags)
    g_strv_builder_addv(builder, (const char **)flags);
  return compile_with(piece, NULL, builder, policy, error);
}

const Object *edit_as_user(const Workpiece *piece, char *const *flags, const char *policy,
                           GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)flags);
  g_strv_builder_add(builder, WITH_WARNINGS);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  return edit_from_source(piece, words, policy, error);
}

const char *edit_strict_policy(const Workpiece *piece) {
  return piece->also_off & BMOA_ONLY(BMOA_CONSTANT_FOLDING) ? "[*|constant-folding]\nsrc:*\n"
                                                            : "[*]\nsrc:*\n";
}

const Object *edit_strict(const Workpiece *piece, GError **error) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, flags);
  flags_add_off(piece->store, piece->unit,
                piece->also_off & ~mechanisms_of_stage(BMOA_STAGE_PLUGIN), flags);
  return compile_and_save(piece, flags, edit_strict_policy(piece), error);
}

const Object *edit_shadow(const Workpiece *piece, const char *kind, bool runs_here,
                          GError **error) {
  const Object *strict = edit_strict(piece, error);
  if (!strict)
    return NULL;
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, flags);
  shadow_add_compile_flags(kind, flags);
  shadow_add_analysis_flags(runs_here, flags);
  return compile_with(piece, strict, flags, NULL, error);
}

const Object *edit_trace(const Workpiece *piece, const char *math_policy, GError **error) {
  const Object *strict = edit_strict(piece, error);
  if (!strict)
    return NULL;
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, flags);
  add_option(piece, "trace", OBJECT_FOLDER "/" TRACE_SITES, flags);
  if (math_policy)
    add_option(piece, "trace-only-math", "true", flags);
  return compile_with(piece, strict, flags, math_policy ? math_policy : edit_strict_policy(piece),
                      error);
}

char *edit_bitcode(const Workpiece *piece, BmoaMechanisms off, GError **error) {
  const Object *object = front_end_without(piece, off, error);
  return object ? g_build_filename(object->folder, BITCODE, NULL) : NULL;
}

static void *load_facts(void *path, GError **error) {
  return facts_read(path, error);
}

static const Facts *facts_beside(const Workpiece *piece, const Object *object, GError **error) {
  g_autofree char *path = object ? g_build_filename(object->folder, FACTS, NULL) : NULL;
  return path ? store_remember(piece->store, path, load_facts, path, (GDestroyNotify)facts_free,
                               error)
              : NULL;
}

const Facts *edit_strict_facts(const Workpiece *piece, GError **error) {
  return facts_beside(piece, edit_strict(piece, error), error);
}

const Facts *edit_facts(const Workpiece *piece, BmoaMechanisms off, GError **error) {
  return facts_beside(piece, front_end_without(piece, off, error), error);
}

static bool confirm_trail(const char *folder, void *data, GError **error) {
  const Object *object = data;
  g_autofree char *predicted = g_build_filename(object->folder, TRAIL, NULL);
  g_autofree char *confirmed = g_build_filename(folder, TRAIL, NULL);
  g_autoptr(json_t) trail =
      g_file_test(predicted, G_FILE_TEST_EXISTS) ? read_json(predicted, error) : json_array();
  return trail &&
         machine_confirm_trail(trail, object_is_for_lto(object) ? NULL : object->path, error) &&
         write_json(confirmed, trail, error);
}

static void *load_trail(void *path, GError **error) {
  g_autoptr(json_t) trail = read_json(path, error);
  return trail ? rewrites_from_json(trail, error) : NULL;
}

const GArray *edit_trail(const Workpiece *piece, BmoaMechanisms off, GError **error) {
  const Object *object = front_end_without(piece, off, error);
  g_autofree char *folder =
      object ? store_folder(piece->store, "machine", (char *[]){object->folder, NULL},
                            confirm_trail, (Object *)object, error)
             : NULL;
  g_autofree char *path = folder ? g_build_filename(folder, TRAIL, NULL) : NULL;
  return path ? store_remember(piece->store, path, load_trail, path, (GDestroyNotify)g_array_unref,
                               error)
              : NULL;
}
