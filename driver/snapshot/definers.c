#include "snapshot/definers.h"

#include "execute/program.h"
#include "snapshot/cache.h"
#include "support/parallel.h"

#include <dlfcn.h>

struct Definers {
  Store *store;
  Sources *sources;
  GArray *all; /* of Definer: one for each entry */
};

static void definer_clear(gpointer definer) {
  json_decref(((Definer *)definer)->exports);
}

Definers *definers_new(Store *store, Sources *sources, const GPtrArray *fresh) {
  Definers definers = {store, sources, g_array_new(FALSE, FALSE, sizeof(Definer))};
  g_array_set_clear_func(definers.all, definer_clear);
  g_autoptr(GHashTable) assemblies = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < fresh->len; i++) {
    const Snapshot *snapshot = fresh->pdata[i];
    g_hash_table_insert(assemblies, (Unit *)snapshot->unit, (Object *)snapshot->assembly);
  }
  FOR_EACH (Entry, entry, sources->entries)
    g_array_append_vals(definers.all,
                        &(Definer){entry, .assembly = g_hash_table_lookup(assemblies, entry->unit)},
                        1);
  return g_memdup2(&definers, sizeof definers);
}

void definers_free(Definers *definers) {
  g_array_unref(definers->all);
  g_free(definers);
}

bool is_of_runtime(const char *symbol) {
  static const char pattern[] =
      "^(__(?!.*_MOD_)|_Z(N?K?|T.N?)S[a-z]|_ZTVN10__cxx|_Z[nd][wal]|_ZGV[a-z]|"
      "_Unwind_|_GLOBAL_|_Fortran|_gfortran_|GOMP_|omp_)";
  void *library = dlopen("libm.so.6", RTLD_LAZY);
  bool is_found = library && dlsym(library, symbol);
  if (library)
    dlclose(library);
  return is_found || g_regex_match_simple(pattern, symbol, G_REGEX_RAW, 0);
}

typedef struct {
  Store *store;
  const Definer *definer;
} Listing;

static json_t *list_exports(void *data, GError **error) {
  const Listing *listing = data;
  const Program *program = program_of(listing->store, listing->definer->entry->unit,
                                      listing->definer->assembly, false, error);
  if (!program)
    return NULL;
  json_t *exports = json_object();
  GArray *const lists[] = {program->routines, program->data};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    FOR_EACH (const Routine, routine, lists[i])
      if (program_export(program, routine->symbol))
        json_object_set_new(exports, routine->symbol,
                            json_pack("{so so}", "code",
                                      json_sprintf("%" G_GINT64_MODIFIER "x", routine->code.digest),
                                      "imports", routine_imports(routine)));
  return exports;
}

/* A file that is not watched may be for any processor, or not compile at all. */
static bool read_exports(Store *store, Definer *definer, GError **error) {
  const Unit *unit = definer->entry->unit;
  if (definer->is_read || !unit || !program_can_read(unit))
    return true;
  definer->is_read = true;
  g_autoptr(GError) problem = NULL;
  if (!definer->assembly)
    definer->assembly = program_compile(store, unit, (char *[]){NULL}, &problem);
  if (definer->assembly)
    definer->exports = cached_json(store, "exports", definer->assembly->path, list_exports,
                                   &(Listing){store, definer}, &problem);
  if (!problem || error_is(problem, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&problem));
  return false;
}

typedef struct {
  Store *store;
  Definer **definers;
} Round;

static bool read_one(unsigned index, void *data, GError **error) {
  const Round *round = data;
  return read_exports(round->store, round->definers[index], error);
}

static bool defines(const Definer *definer, Wanted wanted) {
  if (!json_object_get(definer->exports, wanted.symbol))
    return false;
  const Unit *unit = definer->entry->unit;
  g_autofree char *own = compiler_target_processor(unit->compiler, unit->flags);
  g_autofree char *needed =
      compiler_target_processor(wanted.caller->compiler, wanted.caller->flags);
  return g_str_equal(own, needed);
}

/* A project may build a file several times, for one instruction set each. */
static int likeness(const Definer *definer, const Unit *caller) {
  const Unit *unit = definer->entry->unit;
  return (unit == caller) + g_strv_equal((const char **)unit->flags, (const char **)caller->flags);
}

static bool try_together(Definers *definers, Definer **candidates, guint count, Wanted wanted,
                         const Definer **found, GError **error) {
  bool are_read = true;
  for (guint i = 0; i < count; i++)
    are_read &= !sources_unit_of(definers->sources, candidates[i]->entry) || candidates[i]->is_read;
  if (!are_read && !parallel_for(count, read_one, &(Round){definers->store, candidates}, error))
    return false;
  for (guint i = 0; i < count; i++)
    if (defines(candidates[i], wanted) &&
        (!*found || likeness(candidates[i], wanted.caller) > likeness(*found, wanted.caller)))
      *found = candidates[i];
  return true;
}

/* The name that the source has for a symbol: the last one of a mangled name. */
static char *name_in_source(const char *symbol) {
  const char *rest = g_str_has_prefix(symbol, "_Z") ? symbol + strspn(symbol, "_ZNK") : "";
  const char *name = symbol;
  size_t length = strlen(symbol);
  for (char *after = NULL; g_ascii_isdigit(*rest); rest = name + length) {
    length = strtoul(rest, &after, 10);
    length = MIN(length, strlen(after));
    name = after;
  }
  return g_strndup(name, length);
}

typedef struct {
  Definer *definer;
  bool seems_to_define;
  size_t nearness;
} Suspect;

static int compare_suspects(gconstpointer left, gconstpointer right) {
  const Suspect *a = left;
  const Suspect *b = right;
  return a->seems_to_define != b->seems_to_define
             ? b->seems_to_define - a->seems_to_define
             : (a->nearness < b->nearness) - (a->nearness > b->nearness);
}

/* Text only sets the order of the search: a macro may make the name. */
static GArray *suspects_of(const Definers *definers, Wanted wanted) {
  g_autofree char *name = name_in_source(wanted.symbol);
  g_autofree char *escaped = g_regex_escape_string(name, -1);
  g_autofree char *pattern = g_strdup_printf(
      "\\b%s\\s*(?:(\\((?:[^()]++|(?1))*+\\))[^;(){}]*\\{|(?:\\[[^]]*]\\s*)*=[^=])", escaped);
  g_autoptr(GRegex) definition = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autofree char *home = g_canonicalize_filename(wanted.caller->source, wanted.caller->directory);
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
  FOR_EACH (Definer, definer, definers->all) {
    const char *path = definer->entry->path;
    g_autofree char *text = NULL;
    Suspect suspect = {definer,
                       g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                           g_file_get_contents(path, &text, NULL, NULL) && strstr(text, name) &&
                           g_regex_match(definition, text, 0, NULL),
                       0};
    for (size_t i = 0; path[i] && path[i] == home[i]; i++)
      suspect.nearness += path[i] == '/';
    g_array_append_val(suspects, suspect);
  }
  g_array_sort(suspects, compare_suspects);
  return suspects;
}

static bool search(Definers *definers, Wanted wanted, const Definer **found, GError **error) {
  enum { AT_ONCE = 8 };
  g_autoptr(GArray) suspects = suspects_of(definers, wanted);
  const Suspect *end = array_end(suspects);
  for (const Suspect *next = array_start(suspects); next < end && !*found;) {
    Definer *round[AT_ONCE];
    guint count = 0;
    for (bool seems = next->seems_to_define;
         next < end && count < AT_ONCE && next->seems_to_define == seems; next++)
      round[count++] = next->definer;
    if (!try_together(definers, round, count, wanted, found, error))
      return false;
  }
  return true;
}

bool definers_find(Definers *definers, Wanted wanted, const Definer **found, GError **error) {
  g_autoptr(GPtrArray) hinted = g_ptr_array_new();
  g_autoptr(GPtrArray) watched = g_ptr_array_new();
  FOR_EACH (Definer, definer, definers->all) {
    if (g_strv_contains(wanted.hints, definer->entry->label))
      g_ptr_array_add(hinted, definer);
    if (definer->entry->is_watched)
      g_ptr_array_add(watched, definer);
  }
  *found = NULL;
  return try_together(definers, (Definer **)hinted->pdata, hinted->len, wanted, found, error) &&
         (*found ||
          try_together(definers, (Definer **)watched->pdata, watched->len, wanted, found, error)) &&
         (*found || !wanted.tries_all || search(definers, wanted, found, error));
}
