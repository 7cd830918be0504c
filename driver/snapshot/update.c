#include "snapshot/findings.h"
#include "snapshot/folder.h"
#include "support/files.h"

static bool is_current(const Pair *pair) {
  if (!pair->stored || !pair->fresh || !pair->is_kept)
    return false;
  g_autofree char *before = snapshot_format(pair->stored, TEXT_WHOLE);
  g_autofree char *after = snapshot_format(pair->fresh, TEXT_WHOLE);
  return g_str_equal(before, after);
}

/* NULL if the pair is to have no snapshot. */
static char *path_to_write(const Gate *gate, const Pair *pair) {
  if (!pair->fresh || !pair->is_kept)
    return NULL;
  return pair->stored ? g_strdup(pair->stored->path) : folder_path_for(gate->folder, pair->fresh);
}

static bool may_write_all(const Gate *gate, GError **error) {
  for (guint i = 0; i < gate->pairs->len; i++) {
    g_autofree char *path = path_to_write(gate, &g_array_index(gate->pairs, Pair, i));
    if (path && !folder_may_write(path, error))
      return false;
  }
  return true;
}

static bool write_settings(const Gate *gate, const Request *request, GError **error) {
  Settings given = *request->given;
  /* The way from a folder outside the project would be a path of this machine. */
  const char *root = gate->sources->root;
  g_autofree char *way_up =
      path_is_within(gate->folder, root) ? path_relative_to(root, gate->folder) : NULL;
  given.root = way_up && !*way_up ? "." : way_up;
  return settings_extend(gate->folder, gate->settings, &given, error);
}

static bool update_pair(const Gate *gate, const Pair *pair, json_t *findings, GError **error) {
  json_array_append_new(findings, finding_of_pragma(gate, pair));
  if (is_current(pair))
    return true;
  g_autofree char *path = path_to_write(gate, pair);
  json_array_append_new(findings, finding_new(path ? "written" : "deleted", pair));
  return path ? folder_write(path, pair->fresh, error)
              : folder_remove(gate->folder, pair->stored, error);
}

json_t *gate_update(const Gate *gate, const Request *request, GError **error) {
  g_autoptr(json_t) findings = json_array();
  if (!may_write_all(gate, error) || !gate_run(gate, true, findings, error) ||
      !write_settings(gate, request, error))
    return NULL;
  FOR_EACH (const Pair, pair, gate->pairs)
    if (!update_pair(gate, pair, findings, error))
      return NULL;
  for (size_t i = 0; i < json_array_size(findings); i++)
    json_object_set_new(json_array_get(findings, i), "blocking", json_false());
  return gate_answer(gate, true, findings);
}
