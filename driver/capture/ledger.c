#include "capture/ledger.h"

#include "capture/paths.h"
#include "support/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* One step a line, in GVariant's text form, which unlike JSON holds any bytes. The name carries the
 * format's version. */
#define STEPS_FILE "steps-1"
#define STEP_TYPE "(iayayayayayayayiaay)"

struct Ledger {
  char *directory;
  FILE *file;
  GPtrArray *steps;
  GHashTable *by_id;     /* id -> Step */
  GHashTable *by_digest; /* digest -> GPtrArray of Step */
  GHashTable *outputs;   /* path -> the latest Step that wrote it */
  GHashTable *digests;   /* the state of a file -> its digest */
};

typedef struct {
  Step step;
  GVariant *fields; /* owns the step's texts */
  char *line;
} Entry;

static void entry_free(void *data) {
  Entry *entry = data;
  g_free((char *)entry->step.id);
  g_free((void *)entry->step.words);
  g_variant_unref(entry->fields);
  g_free(entry->line);
  g_free(entry);
}

bool step_is_program(const Step *step) {
  return step->kind == STEP_SHARED || step->kind == STEP_EXECUTABLE;
}

char *step_file(const Step *step) {
  const char *member = g_str_has_suffix(step->output, ")") ? strrchr(step->output, '(') : NULL;
  return member ? g_strndup(step->output, member - step->output) : g_strdup(step->output);
}

static Entry *enter(Ledger *ledger, GVariant *fields, char *line) {
  Entry *entry = g_new0(Entry, 1);
  Step *step = &entry->step;
  entry->fields = fields;
  entry->line = line;
  g_variant_get_data(fields); /* serializes it, so that borrowed texts stay where they are */
  g_variant_get(fields, "(i^&ay^&ay^&ay^&ay^&ay^&ay^&ayi^a&ay)", &step->kind, &step->output,
                &step->digest, &step->compiler, &step->directory, &step->settings, &step->source,
                &step->source_digest, &step->language, &step->words);
  step->id = digest_of_texts((char *[]){line, NULL});
  g_ptr_array_add(ledger->steps, entry);
  g_hash_table_insert(ledger->by_id, (char *)step->id, step);
  g_hash_table_insert(ledger->outputs, (char *)step->output, step);
  if (*step->digest && step->kind != STEP_LEFTOVER && step->kind != STEP_ALTERED) {
    if (!g_hash_table_contains(ledger->by_digest, step->digest))
      g_hash_table_insert(ledger->by_digest, (char *)step->digest, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(ledger->by_digest, step->digest), step);
  }
  return entry;
}

/* A line that a crash cut short does not parse, and is passed over. */
static void load(Ledger *ledger, const char *path) {
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  char *rest = text;
  for (const char *line; (line = strsep(&rest, "\n"));) {
    GVariant *fields = g_variant_parse(G_VARIANT_TYPE(STEP_TYPE), line, NULL, NULL, NULL);
    if (fields)
      enter(ledger, fields, g_strdup(line));
  }
}

Ledger *ledger_open(const char *directory, GError **error) {
  g_autoptr(Ledger) ledger = g_new0(Ledger, 1);
  ledger->directory = g_strdup(directory);
  ledger->steps = g_ptr_array_new_with_free_func(entry_free);
  ledger->by_id = g_hash_table_new(g_str_hash, g_str_equal);
  ledger->by_digest =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  ledger->outputs = g_hash_table_new(g_str_hash, g_str_equal);
  ledger->digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *path = g_build_filename(directory, STEPS_FILE, NULL);
  load(ledger, path);
  ledger->file = fopen(path, "ae");
  if (ledger->file)
    return g_steal_pointer(&ledger);
  fail(error, "cannot write %s: %s", path, g_strerror(errno));
  return NULL;
}

void ledger_free(Ledger *ledger) {
  if (ledger->file)
    fclose(ledger->file);
  g_hash_table_unref(ledger->digests);
  g_hash_table_unref(ledger->outputs);
  g_hash_table_unref(ledger->by_digest);
  g_hash_table_unref(ledger->by_id);
  g_ptr_array_unref(ledger->steps);
  g_free(ledger->directory);
  g_free(ledger);
}

static const char *or_empty(const char *text) {
  return text ? text : "";
}

const Step *ledger_add(Ledger *ledger, const Step *step, GError **error) {
  GVariant *fields = g_variant_ref_sink(
      g_variant_new("(i^ay^ay^ay^ay^ay^ay^ayi^aay)", step->kind, or_empty(step->output),
                    or_empty(step->digest), or_empty(step->compiler), or_empty(step->directory),
                    or_empty(step->settings), or_empty(step->source), or_empty(step->source_digest),
                    step->language, step->words ? step->words : (const char *[]){NULL}));
  Entry *entry = enter(ledger, fields, g_variant_print(fields, FALSE));
  entry->step.fresh = true;
  if (fprintf(ledger->file, "\n%s", entry->line) > 0 && fflush(ledger->file) == 0)
    return &entry->step;
  fail(error, "cannot write to %s: %s", ledger->directory, g_strerror(errno));
  return NULL;
}

const GPtrArray *ledger_steps(const Ledger *ledger) {
  return ledger->steps;
}

const Step *ledger_step(const Ledger *ledger, const char *id) {
  return g_hash_table_lookup(ledger->by_id, id);
}

/* The same file name counts for more than any number of shared folders. */
static size_t likeness(const char *first, const char *second) {
  size_t shared = 0;
  while (first[shared] && first[shared] == second[shared])
    shared++;
  return shared + (g_strcmp0(strrchr(first, '/'), strrchr(second, '/')) == 0 ? PATH_MAX : 0);
}

const Step *ledger_maker(const Ledger *ledger, const char *digest, const char *path) {
  const GPtrArray *steps = g_hash_table_lookup(ledger->by_digest, digest);
  const Step *best = NULL;
  for (guint i = 0; steps && i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    if (!best || likeness(step->output, path) >= likeness(best->output, path))
      best = step;
  }
  return best;
}

bool ledger_program_at(Ledger *ledger, const char *path, const Step **step, GError **error) {
  const char *digest = ledger_digest(ledger, path);
  const Step *latest = g_hash_table_lookup(ledger->outputs, path);
  *step = digest ? ledger_maker(ledger, digest, path) : NULL;
  if (digest && !*step && latest && latest->fresh && step_is_program(latest))
    *step = latest;
  if (!*step || (g_str_equal((*step)->output, path) && g_str_equal((*step)->digest, digest)))
    return true;
  Step moved = **step;
  moved.output = path;
  moved.digest = digest;
  *step = ledger_add(ledger, &moved, error);
  return *step;
}

bool ledger_has_output(const Ledger *ledger, const char *path) {
  return g_hash_table_contains(ledger->outputs, path);
}

static const char *digest_of_state(Ledger *ledger, const char *path, bool renew) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  g_autofree char *state =
      g_strdup_printf("%s %lu %ld %ld.%ld", path, (unsigned long)status.st_ino,
                      (long)status.st_size, (long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  char *digest = g_hash_table_lookup(ledger->digests, state);
  if (!digest || renew) {
    digest = digest_of_file(path, NULL);
    g_hash_table_insert(ledger->digests, g_steal_pointer(&state), digest);
  }
  return digest;
}

const char *ledger_digest(Ledger *ledger, const char *path) {
  return digest_of_state(ledger, path, false);
}

const char *ledger_renew_digest(Ledger *ledger, const char *path) {
  return digest_of_state(ledger, path, true);
}

bool ledger_holds(Ledger *ledger, const char *path, const char *digest) {
  return g_strcmp0(ledger_digest(ledger, path), digest) == 0;
}

char *ledger_copy_path(const Ledger *ledger, const char *digest, const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  return g_build_filename(ledger->directory, "copies", digest, name, NULL);
}

bool ledger_keep_copy(const Ledger *ledger, const char *digest, const char *path, GBytes *content,
                      GError **error) {
  g_autofree char *copy = ledger_copy_path(ledger, digest, path);
  g_autofree char *folder = g_path_get_dirname(copy);
  gsize size = 0;
  const char *data = g_bytes_get_data(content, &size);
  return g_file_test(copy, G_FILE_TEST_EXISTS) ||
         (make_directory(folder, error) &&
          g_file_set_contents(copy, data ? data : "", (gssize)size, error));
}

bool ledger_source_is_intact(Ledger *ledger, const Step *unit) {
  g_autofree char *path = path_resolve(unit->source, unit->directory);
  return ledger_holds(ledger, path, unit->source_digest);
}

bool ledger_has_source(Ledger *ledger, const Step *unit) {
  g_autofree char *copy = ledger_copy_path(ledger, unit->source_digest, unit->source);
  return ledger_source_is_intact(ledger, unit) || g_file_test(copy, G_FILE_TEST_EXISTS);
}

static bool prune_copies(const Ledger *ledger, GHashTable *copies, GError **error) {
  g_autofree char *folder = g_build_filename(ledger->directory, "copies", NULL);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_hash_table_contains(copies, name) && !remove_tree(path, error))
      return false;
  }
  return true;
}

bool ledger_prune(Ledger *ledger, GHashTable *steps, GHashTable *copies, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < ledger->steps->len; i++) {
    const Entry *entry = ledger->steps->pdata[i];
    if (g_hash_table_contains(steps, entry))
      g_string_append_printf(text, "\n%s", entry->line);
  }
  g_autofree char *path = g_build_filename(ledger->directory, STEPS_FILE, NULL);
  return write_text(path, text->str, error) && prune_copies(ledger, copies, error);
}
