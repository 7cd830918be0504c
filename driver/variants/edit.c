#include "variants/edit.h"

#include "support/files.h"
#include "variants/machine.h"
#include "variants/shadow.h"

#define BITCODE "front-end.bc"
#define FACTS "facts.json"
#define TRAIL "trail.json"

static void add_option(const Workpiece *piece, const char *name, const char *value,
                       GStrvBuilder *flags) {
  flags_add_plugin_option(piece->unit->compiler, name, value, flags);
}

static void add_options(const Workpiece *piece, const char *name, char *const *values,
                        GStrvBuilder *flags) {
  for (; values && *values; values++)
    add_option(piece, name, *values, flags);
}

/* Compiles with the plugin, from source if `front_end` is NULL. */
static const Object *compile_with(const Workpiece *piece, const Object *front_end,
                                  GStrvBuilder *flags, const char *policy, GError **error) {
  if (!compiler_add_plugin_flags(piece->unit->compiler, flags, error))
    return NULL;
  add_options(piece, "observe-return", piece->returns, flags);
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

/* The run of a front end goes on to an object, so it makes one that is needed in any case. */
static const char *policy_of_front_end(BmoaMechanisms off) {
  return off ? NULL : POLICY_ALL_OFF;
}

static const Object *front_end_without(const Workpiece *piece, BmoaMechanisms off, GError **error) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  if (!flags_add_off_alone(piece->store, piece->unit, off, flags, error))
    return NULL;
  return compile_and_save(piece, flags, policy_of_front_end(off), error);
}

const Object *edit_nothing(const Workpiece *piece, GError **error) {
  return piece->returns ? edit_from_source(piece, NULL, NULL, error)
                        : compile_as_built(piece->store, piece->unit, error);
}

const Object *edit_unit(const Workpiece *piece, const Edit *edit, GError **error) {
  BmoaMechanisms front_end_off = edit->flags_off & mechanisms_of_stage(BMOA_STAGE_FRONT_END);
  const Object *front_end = front_end_without(piece, front_end_off, error);
  bool splices = edit->spliced && *edit->spliced;
  if (!front_end || (edit->flags_off == front_end_off && !splices &&
                     g_strcmp0(edit->policy, policy_of_front_end(front_end_off)) == 0))
    return front_end;

  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_off(piece->unit->compiler, edit->flags_off, flags);
  add_options(piece, "screen", edit->screened, flags);
  if (splices) {
    const Object *donor = front_end_without(piece, edit->donor_off, error);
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
  if (!policy && !piece->returns)
    return compile_source(piece->store, piece->unit, flags, error);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (flags)
    g_strv_builder_addv(builder, (const char **)flags);
  return compile_with(piece, NULL, builder, policy, error);
}

const Object *edit_strict(const Workpiece *piece, GError **error) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, flags);
  return compile_and_save(piece, flags, POLICY_ALL_OFF, error);
}

const Object *edit_shadow(const Workpiece *piece, const char *kind, bool runs_here,
                          GError **error) {
  const Object *strict = edit_strict(piece, error);
  if (!strict)
    return NULL;
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, flags);
  shadow_add_compile_flags(kind, flags);
  if (runs_here)
    shadow_add_host_flags(flags);
  return compile_with(piece, strict, flags, NULL, error);
}

static json_t *file_beside(const Workpiece *piece, const Object *object, const char *name,
                           GError **error) {
  return object ? object_json(piece->store, object, name, error) : NULL;
}

json_t *edit_strict_facts(const Workpiece *piece, GError **error) {
  return file_beside(piece, edit_strict(piece, error), FACTS, error);
}

json_t *edit_facts(const Workpiece *piece, BmoaMechanisms off, GError **error) {
  return file_beside(piece, front_end_without(piece, off, error), FACTS, error);
}

static void *load_trail(void *data, GError **error) {
  const Object *object = data;
  g_autofree char *path = g_build_filename(object->folder, TRAIL, NULL);
  g_autoptr(json_t) trail = read_json(path, error);
  return trail && machine_confirm_trail(trail, object->path, error) ? g_steal_pointer(&trail)
                                                                    : NULL;
}

json_t *edit_trail(const Workpiece *piece, char *const *symbols, GError **error) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  g_strv_builder_add(flags, "-g");
  if (piece->unit->compiler->family == COMPILER_CLANG)
    g_strv_builder_add(flags, "-fno-discard-value-names");
  add_option(piece, "trail", OBJECT_FOLDER "/" TRAIL, flags);
  add_options(piece, "trail-function", symbols, flags);
  const Object *object = compile_with(piece, NULL, flags, NULL, error);
  return object ? store_remember(piece->store, object->folder, load_trail, (Object *)object,
                                 json_release, error)
                : NULL;
}
