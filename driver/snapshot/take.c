#include "snapshot/take.h"

#include "snapshot/pragmas.h"
#include "support/files.h"
#include "support/parallel.h"
#include "variants/compile.h"
#include "variants/flags.h"
#include "variants/machine.h"

#define SUMMARY "summary.json"

typedef struct {
  Store *store;
  const Sources *sources;
  bool with_ir;
  GPtrArray *per_source; /* of GPtrArray of Snapshot */
} Shoot;

json_t *snapshot_sites(const Snapshot *snapshot, const char *kind) {
  return json_object_get(json_object_get(snapshot->summary, "sites"), kind);
}

static const Object *compile_with_summary(const Shoot *shoot, const Unit *unit, GError **error) {
  static const char *const readable[] = {"x86_64", "aarch64", NULL};
  g_autofree char *processor = compiler_target_processor(unit->compiler, unit->flags);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (!g_strv_contains(readable, processor)) {
    fail(error, "%s is compiled for %s; snapshots read x86-64 and AArch64", unit->source,
         processor);
    return NULL;
  }
  if (!compiler_add_plugin_flags(unit->compiler, builder, error))
    return NULL;
  /* An object for link-time optimization holds no machine code. */
  g_strv_builder_add(builder, "-fno-lto");
  flags_add_plugin_option(unit->compiler, "summary", OBJECT_FOLDER "/" SUMMARY, builder);
  if (shoot->with_ir)
    flags_add_plugin_option(unit->compiler, "summary-ir", "true", builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  return compile_source(shoot->store, unit, flags, error);
}

/* By symbol. */
static json_t *counts_of(Store *store, const Object *object, GError **error) {
  const GArray *functions = machine_functions(store, object->path, object->digest, error);
  json_t *counts = functions ? json_object() : NULL;
  FOR_EACH (const MachineFunction, function, functions)
    json_object_set_new(counts, function->symbol, machine_counts_to_json(function->counts));
  return counts;
}

static void *load_pragmas(void *path, GError **error) {
  g_autofree char *text = NULL;
  return g_file_get_contents(path, &text, NULL, error) ? lines_without_contraction(text) : NULL;
}

static void add_forbidden_by_text(Store *store, const Snapshot *snapshot) {
  const json_t *sites = snapshot_sites(snapshot, count_names[COUNT_CONTRACTABLE]);
  for (size_t i = 0; i < json_array_size(sites); i++) {
    json_t *site = json_array_get(sites, i);
    const char *file = json_get_text(site, "file");
    g_autofree char *key = g_strconcat("pragmas ", file, NULL);
    const GByteArray *off = store_remember(store, key, load_pragmas, (char *)file,
                                           (GDestroyNotify)g_byte_array_unref, NULL);
    guint line = (guint)json_get_int(site, "line");
    if (off && line < off->len && off->data[line])
      json_array_append(snapshot_sites(snapshot, "forbidden"), site);
  }
}

static void count(Snapshot *snapshot, const json_t *machine) {
  int *counts = snapshot->counts;
  for (CountKind kind = 0; kind <= COUNT_CONTRACTABLE; kind++)
    counts[kind] = (int)json_array_size(snapshot_sites(snapshot, count_names[kind]));
  g_autofree char *in_mach_o = g_strconcat("_", snapshot->symbol, NULL);
  const json_t *code = json_object_get(machine, snapshot->symbol);
  code = code ? code : json_object_get(machine, in_mach_o);
  counts[COUNT_MACHINE_FMA] = json_get_int(code, "fma");
  counts[COUNT_ESTIMATES] = json_get_int(code, "reciprocal_estimate");
  counts[COUNT_VECTOR] = json_get_int(snapshot->summary, "vector_operations");

  /* The plugin only predicts. The object must have FMAs that the IR did not ask for. */
  if (json_array_size(snapshot_sites(snapshot, "forbidden")) &&
      counts[COUNT_MACHINE_FMA] > counts[COUNT_FMA] + counts[COUNT_FMULADD])
    json_object_set_new(snapshot->settings, SETTING_IGNORED_PRAGMA, json_string("yes"));
}

static Snapshot *snapshot_of(Store *store, const char *source, json_t *summary,
                             const json_t *machine) {
  Snapshot *snapshot = snapshot_new();
  snapshot->summary = json_incref(summary);
  snapshot->source = g_strdup(source);
  snapshot->symbol = g_strdup(json_get_text(summary, "symbol"));
  snapshot->name = g_strdup(json_get_text(summary, "name"));
  snapshot->unfused = g_strdup(json_get_text(summary, "unfused"));
  snapshot->ungrouped = g_strdup(json_get_text(summary, "ungrouped"));
  json_object_update(snapshot->settings, json_object_get(summary, "settings"));
  add_forbidden_by_text(store, snapshot);
  count(snapshot, machine);

  const json_t *statements = json_object_get(summary, "dataflow");
  for (size_t i = 0; i < json_array_size(statements); i++)
    g_ptr_array_add(snapshot->dataflow,
                    g_strdup(json_get_text(json_array_get(statements, i), "text")));
  const char *ir = json_get_text(summary, "ir");
  g_auto(GStrv) lines = meaningful_lines(ir ? ir : "");
  for (char **line = lines; *line; line++)
    g_ptr_array_add(snapshot->ir, g_strdup(*line));
  return snapshot;
}

static bool take_source(unsigned index, void *data, GError **error) {
  const Shoot *shoot = data;
  const Source *source = &g_array_index(shoot->sources->sources, Source, index);
  const Object *object = compile_with_summary(shoot, source->unit, error);
  json_t *summaries = object ? object_json(shoot->store, object, SUMMARY, error) : NULL;
  g_autoptr(json_t) machine = summaries ? counts_of(shoot->store, object, error) : NULL;
  if (!machine)
    return false;
  for (size_t i = 0; i < json_array_size(summaries); i++)
    g_ptr_array_add(
        shoot->per_source->pdata[index],
        snapshot_of(shoot->store, source->label, json_array_get(summaries, i), machine));
  return true;
}

GPtrArray *snapshots_take(Store *store, const Sources *sources, bool with_ir, GError **error) {
  guint total = sources->sources->len;
  g_autoptr(GPtrArray) per_source =
      g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < total; i++)
    g_ptr_array_add(per_source, g_ptr_array_new_with_free_func(snapshot_free));
  Shoot shoot = {store, sources, with_ir, per_source};
  if (!parallel_for(total, take_source, &shoot, error))
    return NULL;
  GPtrArray *all = g_ptr_array_new_with_free_func(snapshot_free);
  for (guint i = 0; i < total; i++)
    g_ptr_array_extend_and_steal(all, g_ptr_array_ref(per_source->pdata[i]));
  return all;
}
