/* For a compiler that takes no plugin, only the user's own flags switch anything. */
#include "switches/switches.h"

static const Object *strict(const Workpiece *piece, GError **error) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, flags);
  g_auto(GStrv) words = g_strv_builder_end(flags);
  return edit_from_source(piece, words, NULL, error);
}

static bool describe(const Workpiece *piece G_GNUC_UNUSED, const Facts **facts G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED) {
  return true;
}

static bool survey(const Workpiece *piece G_GNUC_UNUSED, BmoaMechanisms off G_GNUC_UNUSED,
                   Survey *found, GError **error G_GNUC_UNUSED) {
  *found = (Survey){0};
  return true;
}

static bool probe(const Workplace *place G_GNUC_UNUSED, const Plan *plan G_GNUC_UNUSED,
                  const Object **object G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
  return true;
}

static bool screen(const Workplace *place G_GNUC_UNUSED, const ScreenOrder *order G_GNUC_UNUSED,
                   const Object **object G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
  return true;
}

static bool apply(const Workplace *place, const Plan *plan G_GNUC_UNUSED, char *const *flags,
                  const Object **object, GError **error) {
  if (*flags)
    *object = edit_as_user(place->piece, flags, NULL, error);
  return *object != NULL;
}

static void add_flags(const Workplace *place G_GNUC_UNUSED, const Plan *plan G_GNUC_UNUSED,
                      const char *policy_path G_GNUC_UNUSED, GStrvBuilder *flags G_GNUC_UNUSED) {}

const Switches *switches_for(const Compiler *compiler) {
  static const Switches none = {strict, describe, survey, probe, screen, apply, add_flags};
  return compiler_takes_plugin(compiler, NULL) ? &plugin_switches : &none;
}
