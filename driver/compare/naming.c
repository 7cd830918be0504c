/* Names processes by what they are, never by when they ran or by their pid, so that they line up
 * between runs. An id mentions only what tells its process from the others. */
#include "compare/observed.h"
#include "compare/span.h"

static int by_start(gconstpointer a, gconstpointer b) {
  guint64 x = (*(Process *const *)a)->header.started;
  guint64 y = (*(Process *const *)b)->header.started;
  return (x > y) - (x < y);
}

/* `first_starts` maps a command to its place among the commands. */
static int by_identity(gconstpointer a, gconstpointer b, gpointer first_starts) {
  const Process *x = *(Process *const *)a;
  const Process *y = *(Process *const *)b;
  int order = GPOINTER_TO_INT(g_hash_table_lookup(first_starts, x->command)) -
              GPOINTER_TO_INT(g_hash_table_lookup(first_starts, y->command));
  if (!order)
    order = (x->header.rank > y->header.rank) - (x->header.rank < y->header.rank);
  if (!order)
    order = by_start(a, b);
  return order ? order : strverscmp(x->header.lineage, y->header.lineage);
}

/* Counts the uses of `name` in `uses`, from 1. */
static int count_use(GHashTable *uses, const char *name) {
  int count = GPOINTER_TO_INT(g_hash_table_lookup(uses, name)) + 1;
  g_hash_table_insert(uses, g_strdup(name), GINT_TO_POINTER(count));
  return count;
}

static void name_series(const Process *process) {
  g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < process->series->len; i++) {
    Series *series = process->series->pdata[i];
    g_autoptr(GString) id = g_string_new(process->prefix);
    g_string_append(id, *series->label ? series->label : "value");
    if (series->site.position)
      g_string_append_printf(id, "#%d", series->site.position + 1);
    int use = count_use(uses, id->str);
    if (use > 1)
      g_string_append_printf(id, " (%d)", use);
    series->id = g_utf8_make_valid(id->str, -1);
    g_autofree char *name = g_strconcat(process->prefix, series->key, NULL);
    series->hash = hash_text(HASH_START, name);
  }
}

/* A forked child has the start time of the program that it came from, and so its `launch`. */
static char *role_of(const Process *process, bool ranked, int launch) {
  GString *role = g_string_new(NULL);
  if (ranked && process->header.rank >= 0)
    g_string_append_printf(role, "rank %d: ", process->header.rank);
  if (launch > 1)
    g_string_append_printf(role, "run %d: ", launch);
  if (*process->header.lineage) {
    g_autofree char *lineage = g_strescape(process->header.lineage, NULL);
    g_string_append_printf(role, "child %s: ", lineage);
  }
  return g_string_free(role, FALSE);
}

static void name_processes(Observation *observation, bool one_command) {
  int launch = 0;
  for (guint i = 0; i < observation->processes->len; i++) {
    Process *process = observation->processes->pdata[i];
    const Process *previous = i ? observation->processes->pdata[i - 1] : NULL;
    if (!previous || !g_str_equal(previous->command, process->command) ||
        previous->header.rank != process->header.rank)
      launch = 1;
    else if (previous->header.started != process->header.started ||
             g_str_equal(previous->header.lineage, process->header.lineage))
      launch++;
    process->number = i;
    process->role = role_of(process, observation->ranked, launch);
    process->prefix = one_command ? g_strdup(process->role)
                                  : g_strconcat(process->command, ": ", process->role, NULL);
    g_hash_table_insert(observation->by_command, g_strconcat(process->role, process->command, NULL),
                        process);
    if (one_command)
      g_hash_table_insert(observation->by_role, process->role, process);
    name_series(process);
  }
}

static Process *take_process_of_files(GPtrArray *processes) {
  for (guint i = 0; i < processes->len; i++)
    if (((const Process *)processes->pdata[i])->is_of_files)
      return g_ptr_array_steal_index(processes, i);
  return NULL;
}

/* It comes last, and its ids are the names of the files. */
static void name_process_of_files(GPtrArray *processes, Process *process) {
  process->number = processes->len;
  process->command = g_strdup(process->header.command);
  process->role = g_strdup("files");
  process->prefix = g_strdup("");
  name_series(process);
  g_ptr_array_add(processes, process);
}

void observation_name_outputs(Observation *observation) {
  GPtrArray *processes = observation->processes;
  Process *of_files = take_process_of_files(processes);
  g_autoptr(GHashTable) first_starts = g_hash_table_new(g_str_hash, g_str_equal);
  g_ptr_array_sort(processes, by_start);
  for (guint i = 0; i < processes->len; i++) {
    Process *process = processes->pdata[i];
    process->command = g_utf8_make_valid(process->header.command, -1);
    if (!g_hash_table_contains(first_starts, process->command))
      g_hash_table_insert(first_starts, process->command, GUINT_TO_POINTER(i));
    observation->ranked |= process->header.rank != ((Process *)processes->pdata[0])->header.rank;
    observation->concurrent |= i > 0 || process->header.threaded;
    observation->threaded |= process->header.threaded;
    observation->reads_clock |= process->header.reads_clock;
  }
  g_ptr_array_sort_with_data(processes, by_identity, first_starts);
  name_processes(observation, g_hash_table_size(first_starts) == 1);
  if (of_files)
    name_process_of_files(processes, of_files);
}

static const Process *namesake_in(const Observation *run, const Observation *its_run,
                                  const Process *process) {
  /* A program that runs alone stands for the first of several ranks. */
  static const char first_rank[] = "rank 0: ";
  bool drops_rank = !run->ranked && g_str_has_prefix(process->role, first_rank);
  g_autofree char *role = g_strconcat(run->ranked && !its_run->ranked ? first_rank : "",
                                      process->role + (drops_rank ? strlen(first_rank) : 0), NULL);
  /* Two programs that run alone are compared whatever they are called. */
  if (g_hash_table_size(run->by_role) && g_hash_table_size(its_run->by_role))
    return g_hash_table_lookup(run->by_role, role);
  g_autofree char *name = g_strconcat(role, process->command, NULL);
  return g_hash_table_lookup(run->by_command, name);
}

guint64 process_program_hash(const Process *process) {
  return hash_span(hash_text(HASH_START, process->role),
                   (Span){process->command, strcspn(process->command, " ")});
}

const Process **observation_counterparts(const Observation *base, const Observation *other) {
  g_autoptr(GHashTable) spare =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
  for (guint i = 0; i < other->processes->len; i++) {
    const Process *process = other->processes->pdata[i];
    gpointer program = GSIZE_TO_POINTER(process_program_hash(process));
    if (!g_hash_table_contains(spare, program))
      g_hash_table_insert(spare, program, g_queue_new());
    if (!namesake_in(base, other, process))
      g_queue_push_tail(g_hash_table_lookup(spare, program), (gpointer)process);
  }
  const Process **counterparts = g_new0(const Process *, base->processes->len + 1);
  for (guint i = 0; i < base->processes->len; i++) {
    const Process *process = base->processes->pdata[i];
    GQueue *alike = g_hash_table_lookup(spare, GSIZE_TO_POINTER(process_program_hash(process)));
    counterparts[i] = namesake_in(other, base, process);
    if (!counterparts[i] && alike)
      counterparts[i] = g_queue_pop_head(alike);
  }
  return counterparts;
}
