#include "execute/join.h"

#include "support/files.h"

/* A file of the joined program, and how many flags and tables come before its own. */
typedef struct {
  const Program *program;
  guint32 flags, tables;
} File;

typedef struct {
  Store *store;
  const Unit *unit;
  const GArray *links;
  GArray *files;        /* of File */
  GHashTable *definers; /* a symbol -> 1 + the index of its File */
} Joining;

char *links_digest(const GArray *links) {
  g_autoptr(GString) text = g_string_new(NULL);
  FOR_EACH (const Link, link, links)
    g_string_append_printf(text, "%s %s %s\n", link->symbol, link->assembly->digest,
                           link->unit->directory);
  return digest_of_texts((char *[]){text->str, NULL});
}

static guint add_file(GArray *files, const Program *program) {
  File next = {.program = program};
  for (guint i = 0; i < files->len; i++) {
    const Program *known = g_array_index(files, File, i).program;
    if (known == program)
      return i;
    next.flags += known->piece->flags->len;
    next.tables += known->piece->tables->len;
  }
  return g_array_append_val(files, next)->len - 1;
}

static bool find_files(const Joining *joining, GError **error) {
  FOR_EACH (const Link, link, joining->links) {
    const Program *program =
        link->unit == joining->unit
            ? g_array_index(joining->files, File, 0).program
            : program_of(joining->store, link->unit, link->assembly, false, error);
    if (!program)
      return false;
    if (program->image && program_export(program, link->symbol))
      g_hash_table_insert(joining->definers, (char *)link->symbol,
                          GUINT_TO_POINTER(add_file(joining->files, program) + 1));
  }
  return true;
}

static void add_reach(Routine *whole, const File *file, const Routine *part, GHashTable *flags,
                      GHashTable *tables) {
  FOR_EACH (const CallFlags, range, part->flags)
    if (g_hash_table_add(flags, GUINT_TO_POINTER(file->flags + range->first)))
      g_array_append_vals(whole->flags, &(CallFlags){file->flags + range->first, range->count}, 1);
  FOR_EACH (const Variable, own, part->variables) {
    Variable variable = *own;
    variable.table += file->tables;
    if (g_hash_table_add(tables, GUINT_TO_POINTER(variable.table)))
      g_array_append_val(whole->variables, variable);
  }
}

static Routine joined_routine(const Joining *joining, const Program *joined, const Routine *own) {
  Routine routine = *own;
  routine.program = joined;
  routine.entry = image_entry(joined->image, own->program->piece, own->block);
  routine.flags = g_array_new(FALSE, FALSE, sizeof(CallFlags));
  routine.variables = g_array_new(FALSE, FALSE, sizeof(Variable));
  g_autoptr(GHashTable) flags = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) symbols = g_ptr_array_copy(own->imports, NULL, NULL);
  add_reach(&routine, array_start(joining->files), own, flags, tables);
  for (guint i = 0; i < symbols->len; i++) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(joining->definers, symbols->pdata[i]));
    if (!number || !g_hash_table_add(seen, symbols->pdata[i]))
      continue;
    const File *file = &g_array_index(joining->files, File, number - 1);
    const Routine *callee = program_export(file->program, symbols->pdata[i]);
    add_reach(&routine, file, callee, flags, tables);
    g_ptr_array_extend(symbols, callee->imports, NULL, NULL);
  }
  variables_sort(routine.variables);
  return routine;
}

/* The rest of a joined routine is borrowed. */
static void joined_routine_clear(gpointer routine) {
  g_array_unref(((Routine *)routine)->flags);
  g_array_unref(((Routine *)routine)->variables);
}

static void *load_joined(void *data, GError **error) {
  const Joining *joining = data;
  if (!find_files(joining, error))
    return NULL;
  const Program *own = g_array_index(joining->files, File, 0).program;
  g_autoptr(GPtrArray) pieces = g_ptr_array_new();
  FOR_EACH (const File, file, joining->files)
    g_ptr_array_add(pieces, file->program->piece);
  g_autoptr(GError) problem = NULL;
  Program *joined = g_new0(Program, 1);
  *joined = (Program){
      joining->store, own->processor, g_array_new(FALSE, FALSE, sizeof(Routine)),
      .image = image_link(joining->store, own->processor, pieces, joining->definers, &problem),
      .links = g_array_copy((GArray *)joining->links)};
  g_array_set_clear_func(joined->routines, joined_routine_clear);
  if (problem && !error_is(problem, ERROR_TOOL)) {
    g_propagate_error(error, g_steal_pointer(&problem));
    program_free(joined);
    return NULL;
  }
  if (problem)
    g_debug("%s", problem->message);
  FOR_EACH (const Routine, routine, joined->image ? own->routines : NULL) {
    Routine made = joined_routine(joining, joined, routine);
    g_array_append_val(joined->routines, made);
  }
  return joined;
}

const Program *program_joined(Store *store, const Unit *unit, const Object *assembly,
                              const GArray *links, bool traces, GError **error) {
  const Program *own = program_of(store, unit, assembly, traces, error);
  if (!own || !own->image || !links || !links->len)
    return own;
  g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(File));
  g_autoptr(GHashTable) definers = g_hash_table_new(NULL, NULL);
  g_autofree char *digest = links_digest(links);
  g_autofree char *key = g_strconcat("joined ", own->piece->prefix, digest, NULL);
  add_file(files, own);
  const Program *joined =
      store_remember(store, key, load_joined, &(Joining){store, unit, links, files, definers},
                     program_free, error);
  return joined && !joined->image ? own : joined;
}
