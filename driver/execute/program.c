#include "execute/program.h"

#include "execute/calls.h"
#include "execute/isa.h"
#include "execute/references.h"
#include "support/files.h"

#include <dwarf.h>

bool program_can_read(const Unit *unit) {
  g_autofree char *processor = compiler_target_processor(unit->compiler, unit->flags);
  return g_str_equal(processor, isa_x86_64.processor) ||
         g_str_equal(processor, isa_aarch64.processor);
}

const Object *program_compile(Store *store, const Unit *unit, char *const *flags, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)flags);
  /* An object for link-time optimization holds no machine code. No flag here changes a function's
   * code, but GCC gives no debug information to one that it merges with its like. */
  g_strv_builder_add_many(builder, "-S", "-g", "-fno-lto", NULL);
  if (unit->compiler->family == COMPILER_GCC)
    g_strv_builder_add_many(builder, "-g2", "-fno-ipa-icf", "-gno-split-dwarf", "-fno-var-tracking",
                            "-fno-var-tracking-assignments", "-gno-variable-location-views",
                            "-gno-inline-points", "-fno-debug-types-section", "-fno-verbose-asm",
                            NULL);
  if (unit->compiler->family == COMPILER_CLANG)
    g_strv_builder_add_many(builder, "-gno-split-dwarf", "-fstandalone-debug",
                            "-fno-debug-types-section", "-fno-verbose-asm", NULL);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  return compile_source(store, unit, words, error);
}

typedef struct {
  Store *store;
  const Unit *unit;
  const Object *object;
  bool traces;
  const char *key;
} Request;

/* What is needed only while routines are read. */
typedef struct {
  Program *program;
  const Assembly *assembly;
  CodeReader *reader;
  GHashTable *counts; /* a symbol -> its MachineCounts */
} Reading;

static void routine_clear(gpointer data) {
  Routine *routine = data;
  code_clear(&routine->code);
  g_ptr_array_unref(routine->callees);
  g_array_unref(routine->places);
  g_array_unref(routine->fused);
  g_array_unref(routine->flags);
  g_array_unref(routine->variables);
  g_ptr_array_unref(routine->imports);
}

void program_free(gpointer data) {
  Program *program = data;
  g_array_unref(program->routines);
  g_clear_pointer(&program->piece, instrumented_free);
  g_clear_pointer(&program->data, g_array_unref);
  g_clear_pointer(&program->exports, g_hash_table_unref);
  g_clear_pointer(&program->links, g_array_unref);
  g_clear_pointer(&program->image, image_free);
  g_free(program->refusal);
  g_free(program);
}

static void add_variable(const Reading *reading, Routine *routine, const Block *block) {
  const Program *program = reading->program;
  Variable variable = {
      g_intern_string(block->symbol),
      GPOINTER_TO_UINT(g_hash_table_lookup(reading->program->piece->table_of, block)),
      .size = (uint32_t)block->size};
  const Described *described = image_describe(
      program->image,
      g_array_index(image_layout(program->image)->tables, CallTable, variable.table - 1).address);
  if (described && described->name)
    variable = (Variable){described->name, variable.table, variable.size, true, described->die};
  g_array_append_val(routine->variables, variable);
}

static void add_reached_code(const Reading *reading, Routine *routine, const Block *block) {
  const CallFlags *flags = g_hash_table_lookup(reading->program->piece->ranges, block);
  const MachineCounts *counts = g_hash_table_lookup(reading->counts, block->symbol);
  bool is_own = g_str_equal(block->symbol, routine->symbol);
  if (flags)
    g_array_append_vals(routine->flags, flags, 1);
  if (!is_own)
    g_ptr_array_add(routine->callees, (char *)g_intern_string(block->symbol));
  if (counts && is_own)
    routine->counts = *counts;
  routine->reached_fmas += counts ? counts->marks[MARK_FMA] : 0;
  Place last = {0};
  FOR_EACH (const guint, index, block->lines) {
    const AssemblyLine *line = assembly_line(reading->assembly, *index);
    routine->precisions |= (guint8)(line->meaning.result >> PROBE_BYTES_SHIFT);
    routine->is_floating |= is_own && line->meaning.is_floating;
    if (is_own && line->meaning.is_fused && line->place.file)
      g_array_append_val(routine->fused, line->place);
    if (line->kind == LINE_INSTRUCTION && line->place.file && !place_equal(line->place, last))
      g_array_append_val(routine->places, line->place);
    last = line->kind == LINE_INSTRUCTION ? line->place : last;
  }
}

static int compare_variables(gconstpointer left, gconstpointer right) {
  return strcmp(((const Variable *)left)->name, ((const Variable *)right)->name);
}

void variables_sort(GArray *variables) {
  g_array_sort(variables, compare_variables);
}

static void add_routine(const Reading *reading, guint index) {
  Program *program = reading->program;
  const Block *block = reading->assembly->blocks->pdata[index];
  g_autoptr(GPtrArray) closure = references_closure(block);
  Routine routine = {program,
                     g_intern_string(block->symbol),
                     g_intern_string(block->symbol),
                     .is_exposed = block->is_exposed,
                     .code = code_of(reading->reader, closure),
                     .callees = g_ptr_array_new(),
                     .places = g_array_new(FALSE, FALSE, sizeof(Place)),
                     .fused = g_array_new(FALSE, FALSE, sizeof(Place)),
                     .flags = g_array_new(FALSE, FALSE, sizeof(CallFlags)),
                     .variables = g_array_new(FALSE, FALSE, sizeof(Variable)),
                     .imports = g_ptr_array_new(),
                     .block = index};
  for (guint i = 0; i < closure->len; i++) {
    const Block *reached = closure->pdata[i];
    if (reached->is_import)
      g_ptr_array_add(routine.imports, (char *)g_intern_string(reached->symbol));
    else if (reached->is_code)
      add_reached_code(reading, &routine, reached);
    else if (reached->is_writable && reached->size && program->image)
      add_variable(reading, &routine, reached);
  }
  variables_sort(routine.variables);
  routine.place = routine.places->len ? g_array_index(routine.places, Place, 0) : (Place){0};
  routine.entry = program->image ? image_entry(program->image, program->piece, index) : 0;
  Described *described =
      routine.entry ? (Described *)image_describe(program->image, routine.entry) : NULL;
  routine.described = described;
  if (described && described->name)
    routine.name = g_intern_string(described->name);
  /* GCC and OpenMP mark what they make of a function by a suffix after a dot. */
  routine.is_reshaped = strchr(block->symbol, '.') ||
                        (described && number_of(&described->die, DW_AT_calling_convention,
                                                DW_CC_normal) == DW_CC_nocall);
  g_array_append_val(block->is_code ? program->routines : program->data, routine);
}

static void add_routines(Program *program, const Assembly *assembly) {
  g_autofree char *listing = code_listing(assembly);
  g_autoptr(GArray) functions = machine_functions_of_listing(listing);
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (MachineFunction, function, functions)
    g_hash_table_insert(counts, function->symbol, &function->counts);
  g_autoptr(CodeReader) reader = code_reader_new(assembly);
  Reading reading = {program, assembly, reader, counts};
  for (guint i = 0; i < assembly->blocks->len; i++) {
    const Block *block = assembly->blocks->pdata[i];
    if ((block->is_code || block->is_global) && !block->is_import)
      add_routine(&reading, i);
  }
  GArray *const lists[] = {program->routines, program->data};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    FOR_EACH (Routine, routine, lists[i])
      if (g_hash_table_contains(program->piece->exports, routine->symbol))
        g_hash_table_insert(program->exports, (char *)routine->symbol, routine);
}

static bool make_image(Program *program, const Request *request, const Assembly *assembly,
                       GError **error) {
  if (!assembly->is_elf)
    program->refusal = g_strdup("is not compiled for Linux");
  else if (program->piece->flags->len > CALL_MOST_FLAGS)
    program->refusal = g_strdup("is in too large a file");
  else
    program->refusal = calls_refusal(program->processor);
  g_autoptr(GError) problem = NULL;
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  g_ptr_array_add(pieces, program->piece);
  if (!program->refusal && image_assemble(request->store, request->unit, program->piece, &problem))
    program->image = image_link(request->store, program->processor, pieces, NULL, &problem);
  if (problem && error_is(problem, ERROR_TOOL)) {
    g_debug("%s", problem->message);
    program->refusal = g_strdup("is in a file that cannot be assembled and linked on its own");
  } else if (problem) {
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
  }
  return true;
}

static void *load_program(void *data, GError **error) {
  const Request *request = data;
  char *text = NULL;
  if (!g_file_get_contents(request->object->path, &text, NULL, error))
    return NULL;
  g_autofree char *processor =
      compiler_target_processor(request->unit->compiler, request->unit->flags);
  const Isa *isa = g_str_equal(processor, isa_aarch64.processor) ? &isa_aarch64 : &isa_x86_64;
  g_autoptr(Assembly) assembly = assembly_parse(text, isa, request->unit->directory);
  g_autofree char *digest = digest_of_texts((char *[]){(char *)request->key, NULL});
  g_autofree char *prefix = g_strconcat("bmoa.", digest, NULL);
  Program *program = g_new0(Program, 1);
  *program = (Program){request->store,
                       isa->processor,
                       g_array_new(FALSE, FALSE, sizeof(Routine)),
                       .piece = instrument(assembly, prefix, request->traces),
                       .data = g_array_new(FALSE, FALSE, sizeof(Routine)),
                       .exports = g_hash_table_new(NULL, NULL)};
  g_array_set_clear_func(program->routines, routine_clear);
  g_array_set_clear_func(program->data, routine_clear);
  if (!make_image(program, request, assembly, error)) {
    program_free(program);
    return NULL;
  }
  add_routines(program, assembly);
  return program;
}

const Program *program_of(Store *store, const Unit *unit, const Object *assembly, bool traces,
                          GError **error) {
  g_autofree char *key = g_strconcat(traces ? "traced " : "program ", assembly->digest,
                                     calls_identity(store), unit->directory, NULL);
  return store_remember(store, key, load_program, &(Request){store, unit, assembly, traces, key},
                        program_free, error);
}

const Routine *program_find(const Program *program, const char *symbol) {
  const char *interned = g_intern_string(symbol);
  FOR_EACH (const Routine, routine, program->routines)
    if (routine->symbol == interned)
      return routine;
  return NULL;
}

const Routine *program_export(const Program *program, const char *symbol) {
  return g_hash_table_lookup(program->exports, symbol);
}

json_t *routine_imports(const Routine *routine) {
  json_t *imports = json_array();
  for (guint i = 0; i < routine->imports->len; i++)
    json_array_append_new(imports, json_text(routine->imports->pdata[i]));
  return imports;
}

Signature *routine_signature(const Routine *routine, bool with_variables, GError **error) {
  static GMutex debug_information; /* of any file, as variables may be of several */
  const Program *program = routine->program;
  const Described *described = routine->described;
  if (!described || routine->is_reshaped) {
    fail(error, "%s",
         program->refusal       ? program->refusal
         : routine->is_reshaped ? "is local, and the compiler changed its parameters"
                                : "has no debug information");
    return NULL;
  }
  g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&debug_information);
  return signature_of(described->die, with_variables ? routine->variables : NULL,
                      program->processor == isa_aarch64.processor, error);
}
