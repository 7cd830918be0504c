#include "snapshot/gate.h"

#include "capture/paths.h"
#include "snapshot/folder.h"
#include "snapshot/replies.h"
#include "snapshot/take.h"

void gate_free(Gate *gate) {
  questions_route(NULL, NULL);
  g_clear_pointer(&gate->pairs, g_array_unref);
  g_clear_pointer(&gate->twins, g_array_unref);
  g_clear_pointer(&gate->whole_sources, g_hash_table_unref);
  g_clear_pointer(&gate->fresh, g_ptr_array_unref);
  g_clear_pointer(&gate->stored, g_ptr_array_unref);
  g_clear_pointer(&gate->results, results_close);
  g_clear_pointer(&gate->sources, sources_free);
  g_clear_pointer(&gate->settings, settings_free);
  g_free(gate->folder);
  g_free(gate);
}

/* A list on the command line replaces the folder's for this run. */
static const GPtrArray *list_of(const Gate *gate, const Request *request, ListKind kind) {
  return (request->given->lists[kind]->len ? request->given : gate->settings)->lists[kind];
}

static bool matches_any_source(const Gate *gate, const char *glob) {
  for (guint i = 0; i < gate->sources->sources->len; i++)
    if (glob_matches_source(glob, g_array_index(gate->sources->sources, Source, i).label))
      return true;
  return false;
}

static bool matches_any_function(const Gate *gate, const char *glob) {
  for (guint i = 0; i < gate->fresh->len; i++)
    if (glob_matches_function(glob, gate->fresh->pdata[i]))
      return true;
  return false;
}

/* The folder's own lists are about the whole project, which a narrower run does not see. */
static bool check_list(const Gate *gate, const Request *request, ListKind kind, GError **error) {
  bool sees_all = request->database && !request->given->lists[LIST_FILES]->len;
  const GPtrArray *globs = sees_all ? list_of(gate, request, kind) : request->given->lists[kind];
  for (guint i = 0; i < globs->len; i++) {
    const char *glob = globs->pdata[i];
    if (kind == LIST_FILES && !matches_any_source(gate, glob))
      return fail(error, "'%s' matches no compiled file below %s", glob, gate->sources->root);
    if (kind != LIST_FILES && !matches_any_function(gate, glob))
      return fail(error,
                  "'%s' matches no function in the compiled code; one that is inlined "
                  "everywhere is watched through its callers",
                  glob);
  }
  return true;
}

static bool is_watched(const Gate *gate, const Request *request, const Snapshot *snapshot) {
  const GPtrArray *files = list_of(gate, request, LIST_FILES);
  const GPtrArray *functions = list_of(gate, request, LIST_FUNCTIONS);
  return (!files->len || any_glob_matches_source(files, snapshot->source)) &&
         (!functions->len || any_glob_matches_function(functions, snapshot));
}

bool gate_is_advisory(const Gate *gate, const Snapshot *snapshot) {
  return any_glob_matches_function(gate->given->lists[LIST_ADVISORY], snapshot) ||
         any_glob_matches_function(gate->settings->lists[LIST_ADVISORY], snapshot);
}

static void add_pair(Gate *gate, const Request *request, const Snapshot *stored,
                     const Snapshot *fresh) {
  const Snapshot *either = fresh ? fresh : stored;
  if (!is_watched(gate, request, either))
    return;
  bool answers_for_callee =
      fresh && fresh->calls_floating &&
      (request->updates || g_hash_table_contains(gate->whole_sources, fresh->source));
  Pair pair = {stored, fresh, gate_is_advisory(gate, either),
               .is_kept = gate->with_ir || !fresh || fresh->is_floating || answers_for_callee ||
                          list_of(gate, request, LIST_FUNCTIONS)->len};
  if (pair.is_kept || stored)
    g_array_append_val(gate->pairs, pair);
}

static void find_whole_sources(Gate *gate, const Request *request) {
  FOR_EACH (const Source, source,
            list_of(gate, request, LIST_FUNCTIONS)->len ? NULL : gate->sources->sources)
    g_hash_table_add(gate->whole_sources, source->label);
  for (guint i = 0; i < gate->stored->len; i++) {
    const Snapshot *stored = gate->stored->pdata[i];
    if (!stored->notes[NOTE_MACHINE_CODE])
      g_hash_table_remove(gate->whole_sources, stored->source);
  }
}

/* Twins on the command line add to the folder's. */
static bool find_twins(Gate *gate, const Request *request, GError **error) {
  bool sees_all = request->database && !request->given->lists[LIST_FILES]->len;
  const Settings *const origins[] = {request->given, gate->settings};
  for (const Settings *const *from = origins; from < origins + G_N_ELEMENTS(origins); from++) {
    for (guint i = 0; i < (*from)->lists[LIST_TWINS]->len; i++) {
      const char *pattern = (*from)->lists[LIST_TWINS]->pdata[i];
      if (!twins_check_pattern(pattern, error))
        return false;
      if (!twins_find(gate->twins, pattern, gate->fresh) && (sees_all || *from == request->given))
        return fail(error,
                    "'%s' matches no two functions in the compiled code of the watched files",
                    pattern);
    }
  }
  const GPtrArray *wanted = request->given->lists[LIST_FUNCTIONS];
  for (guint i = gate->twins->len;
       wanted->len && !request->given->lists[LIST_TWINS]->len && i-- > 0;) {
    Twins twins = g_array_index(gate->twins, Twins, i);
    if (!any_glob_matches_function(wanted, twins.scalar) &&
        !any_glob_matches_function(wanted, twins.simd))
      g_array_remove_index(gate->twins, i);
  }
  return true;
}

static bool pair_up(Gate *gate, const Request *request, GError **error) {
  find_whole_sources(gate, request);
  g_autoptr(GHashTable) unpaired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < gate->stored->len; i++) {
    Snapshot *stored = gate->stored->pdata[i];
    if (!g_hash_table_insert(unpaired, snapshot_key(stored), stored))
      return fail(error, "%s is a second snapshot of %s in %s", stored->path, stored->name,
                  stored->source);
  }
  for (guint i = 0; i < gate->fresh->len; i++) {
    g_autofree char *key = snapshot_key(gate->fresh->pdata[i]);
    add_pair(gate, request, g_hash_table_lookup(unpaired, key), gate->fresh->pdata[i]);
    g_hash_table_remove(unpaired, key);
  }
  /* A database lists the whole project; a command says nothing about files that it leaves out. */
  g_autoptr(GHashTable) compiled = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < gate->sources->sources->len; i++)
    g_hash_table_add(compiled, g_array_index(gate->sources->sources, Source, i).label);
  for (guint i = 0; i < gate->stored->len; i++) {
    const Snapshot *stored = gate->stored->pdata[i];
    g_autofree char *key = snapshot_key(stored);
    if (g_hash_table_contains(unpaired, key) &&
        (request->database || g_hash_table_contains(compiled, stored->source)))
      add_pair(gate, request, stored, NULL);
  }
  return gate->pairs->len || gate->twins->len ||
         fail(error,
              "nothing to watch: no selected function of these files has floating-point code");
}

static bool find_sources(Gate *gate, const Request *request, GError **error) {
  const char *stored_root = gate->settings->root;
  g_autofree char *root = stored_root ? path_resolve(stored_root, gate->folder) : NULL;
  gate->sources = sources_find(request->database, request->command, root,
                               list_of(gate, request, LIST_FILES), error);
  return gate->sources && check_list(gate, request, LIST_FILES, error) &&
         (gate->sources->sources->len ||
          fail(error, "nothing to watch: no C, C++ or Fortran file is both compiled and selected"));
}

Gate *gate_make(const Request *request, GError **error) {
  g_autoptr(Gate) gate = g_new0(Gate, 1);
  gate->folder = path_resolve(request->folder, NULL);
  gate->pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
  gate->twins = g_array_new(FALSE, FALSE, sizeof(Twins));
  gate->whole_sources = g_hash_table_new(g_str_hash, g_str_equal);
  gate->given = request->given;
  gate->settings = settings_read(gate->folder, error);
  gate->results = gate->settings ? results_open(request->out, error) : NULL;
  if (!gate->results)
    return NULL;
  questions_route(reply_from_store, gate->results->store);
  if (!find_sources(gate, request, error))
    return NULL;
  const char *mode = request->given->mode ? request->given->mode : gate->settings->mode;
  gate->with_ir = g_strcmp0(mode, "ir") == 0;
  gate->stored = folder_read(gate->folder, request->updates, error);
  if (!gate->stored)
    return NULL;
  gate->fresh = snapshots_take(gate->results->store, gate->sources, gate->with_ir, error);
  if (!gate->fresh || !check_list(gate, request, LIST_FUNCTIONS, error) ||
      !check_list(gate, request, LIST_ADVISORY, error) || !find_twins(gate, request, error) ||
      !pair_up(gate, request, error))
    return NULL;
  return g_steal_pointer(&gate);
}
