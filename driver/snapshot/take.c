#include "snapshot/take.h"

#include "snapshot/cache.h"
#include "snapshot/notes.h"
#include "snapshot/pragmas.h"
#include "support/files.h"
#include "support/parallel.h"
#include "variants/flags.h"

#define SUMMARY "summary.json"

typedef struct {
  Store *store;
  const Sources *sources;
  bool with_ir;
  GPtrArray *per_source; /* of GPtrArray of Snapshot */
} Shoot;

typedef struct {
  Store *store;
  const Unit *unit;
  const Object *assembly;
} Compiled;

json_t *snapshot_sites(const Snapshot *snapshot, const char *kind) {
  return json_object_get(json_object_get(snapshot->summary, "sites"), kind);
}

/* Mach-O puts an underscore before each symbol. */
static const Routine *routine_named(const Program *program, const char *symbol) {
  g_autofree char *in_mach_o = g_strconcat("_", symbol, NULL);
  const Routine *routine = program_find(program, symbol);
  return routine ? routine : program_find(program, in_mach_o);
}

const Routine *snapshot_routine(Store *store, const Snapshot *snapshot, bool traces,
                                GError **error) {
  const Program *program =
      program_joined(store, snapshot->unit, snapshot->assembly, snapshot->links, traces, error);
  const Routine *routine = program ? routine_named(program, snapshot->symbol) : NULL;
  if (program && !routine)
    fail(error, "the assembly of %s lacks %s", snapshot->source, snapshot->symbol);
  return routine;
}

char *snapshot_code_key(const Snapshot *snapshot) {
  g_autofree char *links = links_digest(snapshot->links);
  return g_strconcat(snapshot->assembly->path, " ", links, NULL);
}

bool snapshot_reaches(const Snapshot *caller, const Snapshot *callee) {
  return caller->assembly == callee->assembly && json_object_get(caller->callees, callee->symbol);
}

static const Object *compile_with_summary(const Shoot *shoot, const Unit *unit, GError **error) {
  g_autofree char *processor = compiler_target_processor(unit->compiler, unit->flags);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (!program_can_read(unit)) {
    fail(error, "%s is compiled for %s; snapshots read x86-64 and AArch64", unit->source,
         processor);
    return NULL;
  }
  if (compiler_takes_plugin(unit->compiler, NULL) || shoot->with_ir) {
    if (!compiler_add_plugin_flags(unit->compiler, builder, error))
      return NULL;
    flags_add_plugin_option(unit->compiler, "summary", OBJECT_FOLDER "/" SUMMARY, builder);
  }
  if (shoot->with_ir)
    flags_add_plugin_option(unit->compiler, "summary-ir", "true", builder);
  pragmas_add_flags(unit, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  return program_compile(shoot->store, unit, flags, error);
}

static void set_note(json_t *notes, Note note, char *text) {
  if (text)
    json_object_set_new(notes, note_names[note], json_string(text));
  g_free(text);
}

/* Without the plugin, the summary has only a name and a place. */
static json_t *plain_summary(const Routine *routine) {
  return json_pack("{so so so si ss ss s{ss} s{s[]}}", "symbol", json_text(routine->symbol), "name",
                   json_text(routine->name), "file", json_text(routine->place.file), "line",
                   routine->place.line, "unfused", "-", "ungrouped", "-", "settings", "processor",
                   routine->program->processor, "sites", "forbidden");
}

/* With no fast-math flag and nothing that the back end chose to fuse, the source alone determines
 * the results, given the same library routines. */
static json_t *notes_of(Store *store, const Routine *routine, const json_t *summary) {
  json_t *notes = json_object();
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint32));
  FOR_EACH (const Place, place, routine->places)
    g_array_append_vals(lines, &(guint32){source_line_digest(store, *place)}, 1);
  hashes_sort(lines);
  set_note(notes, NOTE_MACHINE_CODE,
           g_strdup_printf("%016" G_GINT64_MODIFIER "x", routine->code.digest));
  set_note(notes, NOTE_ASSUMES, g_strdup(json_get_text(summary, "assumes")));
  set_note(notes, NOTE_SOURCE_CODE, g_strdup(json_get_text(summary, "source")));
  if (json_is_false(json_object_get(summary, "relaxed")) &&
      (!routine->reached_fmas || json_is_false(json_object_get(summary, "may_contract"))))
    set_note(notes, NOTE_EXACT, g_strdup_printf("%08x", (guint32)routine->code.routines));
  set_note(notes, NOTE_PRECISIONS,
           g_strdup((const char *[]){NULL, "float", "double",
                                     "float double"}[routine->precisions / sizeof(float) % 4]));
  set_note(notes, NOTE_ROUNDINGS,
           g_strdup_printf("%" G_GINT64_MODIFIER "x", routine->code.roundings));
  set_note(notes, NOTE_CONSTANTS, numbers_format(routine->code.constants));
  set_note(notes, NOTE_LINES, numbers_format(lines));
  return notes;
}

/* Without the plugin, a function that only passes reals on is known by its parameters. */
static bool is_floating(const Routine *routine, const json_t *summary) {
  const json_t *dataflow = json_object_get(summary, "dataflow");
  if (dataflow || routine->is_floating)
    return dataflow ? json_array_size(dataflow) > 0 : true;
  g_autoptr(Signature) signature = routine_signature(routine, false, NULL);
  for (guint i = 0; signature && i < signature->regions->len; i++) {
    const CallRegion *region = &g_array_index(signature->regions, CallRegion, i);
    for (guint j = 0;
         (i <= REGION_RESULT || region->may_overlap || region->fields == 1) && j < region->fields;
         j++)
      if (g_array_index(signature->fields, CallField, region->first_field + j).kind == KIND_REAL)
        return true;
  }
  return false;
}

static json_t *describe(Store *store, const Routine *routine, json_t *summary) {
  json_t *callees = json_object();
  for (guint i = 0; i < routine->callees->len; i++)
    json_object_set_new(callees, routine->callees->pdata[i], json_true());
  return json_pack(
      "{so so so sb sb so so}", "summary", summary, "notes", notes_of(store, routine, summary),
      "counts", machine_counts_to_json(routine->counts), "exposed", routine->is_exposed, "floating",
      is_floating(routine, summary), "callees", callees, "imports", routine_imports(routine));
}

static json_t *describe_functions(void *data, GError **error) {
  const Compiled *compiled = data;
  const Program *program =
      program_of(compiled->store, compiled->unit, compiled->assembly, false, error);
  bool has_plugin = compiler_takes_plugin(compiled->unit->compiler, NULL);
  json_t *summaries = program && has_plugin
                          ? object_json(compiled->store, compiled->assembly, SUMMARY, error)
                          : NULL;
  if (!program || (has_plugin && !summaries))
    return NULL;
  g_autoptr(json_t) functions = json_array();
  for (size_t i = 0; i < (has_plugin ? json_array_size(summaries) : program->routines->len); i++) {
    json_t *summary = json_array_get(summaries, i);
    const Routine *routine = has_plugin ? routine_named(program, json_get_text(summary, "symbol"))
                                        : &g_array_index(program->routines, Routine, i);
    if (!routine) {
      fail(error, "cannot find %s in the assembly of %s", json_get_text(summary, "symbol"),
           compiled->unit->source);
      return NULL;
    }
    summary = has_plugin ? json_incref(summary) : plain_summary(routine);
    json_array_append_new(functions, describe(compiled->store, routine, summary));
    if (!pragmas_check(compiled->store, compiled->unit, compiled->assembly, routine, summary,
                       error))
      return NULL;
  }
  return g_steal_pointer(&functions);
}

static void count(Snapshot *snapshot, const json_t *machine) {
  int *counts = snapshot->counts;
  for (CountKind kind = 0; kind <= COUNT_CONTRACTABLE; kind++)
    counts[kind] = (int)json_array_size(snapshot_sites(snapshot, count_names[kind]));
  counts[COUNT_MACHINE_FMA] = json_get_int(machine, mark_names[MARK_FMA]);
  counts[COUNT_ESTIMATES] = json_get_int(machine, mark_names[MARK_ESTIMATE]);
  counts[COUNT_VECTOR] = snapshot_has_dataflow(snapshot)
                             ? json_get_int(snapshot->summary, "vector_operations")
                             : json_get_int(machine, mark_names[MARK_VECTOR]);
}

static Snapshot *snapshot_of(const Source *source, const Object *assembly, const json_t *function) {
  Snapshot *snapshot = snapshot_new();
  const json_t *summary = snapshot->summary = json_incref(json_object_get(function, "summary"));
  snapshot->callees = json_incref(json_object_get(function, "callees"));
  snapshot->imports = json_incref(json_object_get(function, "imports"));
  snapshot->unit = source->unit;
  snapshot->assembly = assembly;
  snapshot->source = g_strdup(source->label);
  snapshot->symbol = g_strdup(json_get_text(summary, "symbol"));
  snapshot->name = g_strdup(json_get_text(summary, "name"));
  snapshot->unfused = g_strdup(json_get_text(summary, "unfused"));
  snapshot->ungrouped = g_strdup(json_get_text(summary, "ungrouped"));
  json_object_update(snapshot->settings, json_object_get(summary, "settings"));
  for (Note note = 0; note < NOTE_KINDS; note++)
    snapshot->notes[note] =
        g_strdup(json_get_text(json_object_get(function, "notes"), note_names[note]));
  count(snapshot, json_object_get(function, "counts"));

  const json_t *statements = json_object_get(summary, "dataflow");
  for (size_t i = 0; i < json_array_size(statements); i++)
    g_ptr_array_add(snapshot->dataflow,
                    g_strdup(json_get_text(json_array_get(statements, i), "text")));
  const char *ir = json_get_text(summary, "ir");
  g_auto(GStrv) lines = meaningful_lines(ir ? ir : "");
  for (char **line = lines; *line; line++)
    g_ptr_array_add(snapshot->ir, g_strdup(*line));
  snapshot->is_floating = json_is_true(json_object_get(function, "floating"));
  return snapshot;
}

/* Whether a local function exists is up to the inliner, so its callers answer for it. */
static void link_callers(const GPtrArray *snapshots, const json_t *functions) {
  g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < snapshots->len; i++)
    if (json_is_false(json_object_get(json_array_get(functions, i), "exposed")))
      g_hash_table_insert(locals, ((Snapshot *)snapshots->pdata[i])->symbol, snapshots->pdata[i]);
  for (guint i = 0; i < snapshots->len; i++) {
    Snapshot *caller = snapshots->pdata[i];
    const char *symbol = NULL;
    json_t *unused = NULL;
    json_object_foreach (caller->callees, symbol, unused) {
      Snapshot *callee = g_hash_table_lookup(locals, symbol);
      caller->calls_floating |= callee && callee->is_floating;
      if (callee && !callee->notes[NOTE_LINKAGE])
        callee->notes[NOTE_LINKAGE] = g_strdup("local");
    }
  }
}

static bool take_source(unsigned index, void *data, GError **error) {
  const Shoot *shoot = data;
  const Source *source = &g_array_index(shoot->sources->sources, Source, index);
  Compiled compiled = {shoot->store, source->unit,
                       compile_with_summary(shoot, source->unit, error)};
  g_autoptr(json_t) functions =
      compiled.assembly ? cached_json(shoot->store, "functions", compiled.assembly->path,
                                      describe_functions, &compiled, error)
                        : NULL;
  for (size_t i = 0; i < json_array_size(functions); i++)
    g_ptr_array_add(shoot->per_source->pdata[index],
                    snapshot_of(source, compiled.assembly, json_array_get(functions, i)));
  link_callers(shoot->per_source->pdata[index], functions);
  return functions;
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
