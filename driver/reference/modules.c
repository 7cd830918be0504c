#include "reference/modules.h"

#include "capture/paths.h"
#include "support/files.h"
#include "support/process.h"

#include <glib/gstdio.h>

/* Rewrites a unit's paths so that it compiles in any folder. Flang looks for modules in the current
 * one first, where the build's own may lie. */
static void detach_unit(Unit *unit) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (char **flag = unit->flags; *flag; flag++) {
    if (!g_str_has_prefix(*flag, "-I") || (!(*flag)[2] && !flag[1])) {
      g_strv_builder_add(flags, *flag);
      continue;
    }
    g_autofree char *folder = path_resolve((*flag)[2] ? *flag + 2 : *++flag, unit->directory);
    g_strv_builder_add_many(flags, "-I", folder, NULL);
  }
  g_strv_builder_add_many(flags, "-I", unit->directory, NULL);
  g_strfreev(unit->flags);
  unit->flags = g_strv_builder_end(flags);
  g_autofree char *spelled = unit->source;
  unit->source = path_locate(spelled, unit->directory);
}

static bool write_modules(const Unit *unit, const char *folder, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, unit->compiler->path);
  g_strv_builder_addv(builder, (const char **)unit->flags);
  g_strv_builder_add_many(builder, "-w", "-fsyntax-only", unit->source, NULL);
  g_auto(GStrv) command = g_strv_builder_end(builder);
  return run_tool(command, folder, NULL, NULL, error);
}

/* A unit that fails may lack a module that a later one makes. */
static bool write_all_modules(const GPtrArray *units, const char *folder, GError **error) {
  g_autoptr(GPtrArray) waiting = g_ptr_array_copy((GPtrArray *)units, NULL, NULL);
  while (waiting->len) {
    g_autoptr(GError) first_failure = NULL;
    guint failed = 0;
    for (guint i = 0; i < waiting->len; i++)
      if (!write_modules(waiting->pdata[i], folder, failed ? NULL : &first_failure))
        waiting->pdata[failed++] = waiting->pdata[i];
    if (failed == waiting->len) {
      g_propagate_error(error, g_steal_pointer(&first_failure));
      return false;
    }
    g_ptr_array_set_size(waiting, (gint)failed);
  }
  return true;
}

static GStrv contents_of(const char *folder, GError **error) {
  g_auto(GStrv) names = folder_names(folder);
  g_autoptr(GStrvBuilder) contents = g_strv_builder_new();
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL);
    g_autofree char *digest = digest_of_file(path, error);
    if (!digest)
      return NULL;
    g_strv_builder_add_many(contents, *name, digest, NULL);
  }
  return g_strv_builder_end(contents);
}

static bool move_modules(const char *folder, void *scratch, GError **error) {
  return g_rename(scratch, folder) == 0 || fail_with_errno(error, "cannot make %s", folder);
}

static int by_age_of_object(gconstpointer a, gconstpointer b) {
  const Unit *units[] = {*(Unit *const *)a, *(Unit *const *)b};
  gint64 x = units[0]->object ? path_change_time(units[0]->object) : 0;
  gint64 y = units[1]->object ? path_change_time(units[1]->object) : 0;
  return (x > y) - (x < y);
}

/* The folder is named by what it holds, as compiles take the store's files never to change. */
bool modules_provide(Store *store, GPtrArray *units, GError **error) {
  if (!units->len)
    return true;
  /* The build has compiled them in an order that works. */
  g_ptr_array_sort(units, by_age_of_object);
  for (guint i = 0; i < units->len; i++)
    detach_unit(units->pdata[i]);
  g_autofree char *scratch = store_scratch_path(store, "modules");
  if (!remove_tree(scratch, error) || !make_directory(scratch, error) ||
      (units->len > 1 && !write_all_modules(units, scratch, error)))
    return false;
  g_auto(GStrv) key = contents_of(scratch, error);
  g_autofree char *folder =
      key ? store_folder(store, "modules", key, move_modules, scratch, error) : NULL;
  for (guint i = 0; folder && i < units->len; i++) {
    Unit *unit = units->pdata[i];
    g_free(unit->directory);
    unit->directory = g_strdup(folder);
  }
  return folder != NULL;
}
