#include "capture/history.h"

#include "capture/binary.h"
#include "capture/paths.h"
#include "support/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* One step a line, in GVariant's text form, which unlike JSON holds any bytes. The name carries the
 * format's version. */
#define STEPS_FILE "steps-1"
#define STEP_TYPE "(iayayayayayayayiaay)"

struct History {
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

static Entry *enter(History *history, GVariant *fields, char *line) {
  Entry *entry = g_new0(Entry, 1);
  Step *step = &entry->step;
  entry->fields = fields;
  entry->line = line;
  g_variant_get_data(fields); /* serializes it, so that borrowed texts stay where they are */
  g_variant_get(fields, "(i^&ay^&ay^&ay^&ay^&ay^&ay^&ayi^a&ay)", &step->kind, &step->output,
                &step->digest, &step->compiler, &step->directory, &step->settings, &step->source,
                &step->source_digest, &step->language, &step->words);
  step->id = digest_of_texts((char *[]){line, NULL});
  g_ptr_array_add(history->steps, entry);
  g_hash_table_insert(history->by_id, (char *)step->id, step);
  g_hash_table_insert(history->outputs, (char *)step->output, step);
  if (*step->digest && step->kind != STEP_LEFTOVER && step->kind != STEP_ALTERED &&
      step->kind != STEP_DOUBT) {
    if (!g_hash_table_contains(history->by_digest, step->digest))
      g_hash_table_insert(history->by_digest, (char *)step->digest, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(history->by_digest, step->digest), step);
  }
  return entry;
}

/* A line that a crash cut short does not parse, and is passed over. */
static void load(History *history, const char *path) {
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  char *rest = text;
  for (const char *line; (line = strsep(&rest, "\n"));) {
    GVariant *fields = g_variant_parse(G_VARIANT_TYPE(STEP_TYPE), line, NULL, NULL, NULL);
    if (fields)
      enter(history, fields, g_strdup(line));
  }
}

History *history_open(const char *directory, GError **error) {
  g_autoptr(History) history = g_new0(History, 1);
  history->directory = g_strdup(directory);
  history->steps = g_ptr_array_new_with_free_func(entry_free);
  history->by_id = g_hash_table_new(g_str_hash, g_str_equal);
  history->by_digest =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  history->outputs = g_hash_table_new(g_str_hash, g_str_equal);
  history->digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *path = g_build_filename(directory, STEPS_FILE, NULL);
  load(history, path);
  history->file = fopen(path, "ae");
  if (history->file)
    return g_steal_pointer(&history);
  fail_with_errno(error, "cannot write %s", path);
  return NULL;
}

void history_free(History *history) {
  if (history->file)
    fclose(history->file);
  g_hash_table_unref(history->digests);
  g_hash_table_unref(history->outputs);
  g_hash_table_unref(history->by_digest);
  g_hash_table_unref(history->by_id);
  g_ptr_array_unref(history->steps);
  g_free(history->directory);
  g_free(history);
}

static const char *or_empty(const char *text) {
  return text ? text : "";
}

const Step *history_add(History *history, const Step *step, GError **error) {
  GVariant *fields = g_variant_ref_sink(
      g_variant_new("(i^ay^ay^ay^ay^ay^ay^ayi^aay)", step->kind, or_empty(step->output),
                    or_empty(step->digest), or_empty(step->compiler), or_empty(step->directory),
                    or_empty(step->settings), or_empty(step->source), or_empty(step->source_digest),
                    step->language, step->words ? step->words : (const char *[]){NULL}));
  Entry *entry = enter(history, fields, g_variant_print(fields, FALSE));
  entry->step.fresh = true;
  if (fprintf(history->file, "\n%s", entry->line) > 0 && fflush(history->file) == 0)
    return &entry->step;
  fail_with_errno(error, "cannot write to %s", history->directory);
  return NULL;
}

const GPtrArray *history_steps(const History *history) {
  return history->steps;
}

const Step *history_step(const History *history, const char *id) {
  return g_hash_table_lookup(history->by_id, id);
}

/* The same file name counts for more than any number of shared folders. */
static size_t likeness(const char *first, const char *second) {
  size_t shared = 0;
  while (first[shared] && first[shared] == second[shared])
    shared++;
  return shared + (g_strcmp0(strrchr(first, '/'), strrchr(second, '/')) == 0 ? PATH_MAX : 0);
}

const Step *history_maker(const History *history, const char *digest, const char *path) {
  const GPtrArray *steps = g_hash_table_lookup(history->by_digest, digest);
  const Step *best = NULL;
  for (guint i = 0; steps && i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    if (!best || likeness(step->output, path) >= likeness(best->output, path))
      best = step;
  }
  return best;
}

static const char *code_digest(History *history, const char *path, const char *digest) {
  g_autofree char *key = g_strconcat("code ", digest, NULL);
  if (!g_hash_table_contains(history->digests, key))
    g_hash_table_insert(history->digests, g_strdup(key), binary_code_digest(path));
  return g_hash_table_lookup(history->digests, key);
}

/* Installing strips a program or changes its run path, and leaves its code alone. */
static const Step *original_of(History *history, const char *path, const char *digest) {
  const Step *best = NULL;
  for (guint i = 0; i < history->steps->len; i++) {
    const Step *step = history->steps->pdata[i];
    if (step_is_program(step) && history_holds(history, step->output, step->digest) &&
        code_digest(history, path, digest) &&
        g_strcmp0(code_digest(history, path, digest),
                  code_digest(history, step->output, step->digest)) == 0 &&
        (!best || likeness(step->output, path) >= likeness(best->output, path)))
      best = step;
  }
  return best;
}

bool history_program_at(History *history, const char *path, const Step **step, GError **error) {
  const char *digest = history_digest(history, path);
  const Step *latest = g_hash_table_lookup(history->outputs, path);
  *step = digest ? history_maker(history, digest, path) : NULL;
  if (digest && !*step)
    *step = original_of(history, path, digest);
  if (digest && !*step && latest && latest->fresh && step_is_program(latest))
    *step = latest;
  if (!*step || (g_str_equal((*step)->output, path) && g_str_equal((*step)->digest, digest)))
    return true;
  Step moved = **step;
  moved.output = path;
  moved.digest = digest;
  *step = history_add(history, &moved, error);
  return *step;
}

const Step *history_latest(const History *history, const char *path) {
  return g_hash_table_lookup(history->outputs, path);
}

static const char *digest_of_state(History *history, const char *path, bool renew) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  g_autofree char *state =
      g_strdup_printf("%s %lu %ld %ld.%ld", path, (unsigned long)status.st_ino,
                      (long)status.st_size, (long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  char *digest = g_hash_table_lookup(history->digests, state);
  if (!digest || renew) {
    digest = digest_of_file(path, NULL);
    g_hash_table_insert(history->digests, g_steal_pointer(&state), digest);
  }
  return digest;
}

const char *history_digest(History *history, const char *path) {
  return digest_of_state(history, path, false);
}

const char *history_renew_digest(History *history, const char *path) {
  return digest_of_state(history, path, true);
}

bool history_holds(History *history, const char *path, const char *digest) {
  return g_strcmp0(history_digest(history, path), digest) == 0;
}

char *history_copy_path(const History *history, const char *digest, const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  return g_build_filename(history->directory, "copies", digest, name, NULL);
}

bool history_keep_copy(const History *history, const char *digest, const char *path,
                       GBytes *content, GError **error) {
  g_autofree char *copy = history_copy_path(history, digest, path);
  g_autofree char *folder = g_path_get_dirname(copy);
  return g_file_test(copy, G_FILE_TEST_EXISTS) ||
         (make_directory(folder, error) && write_bytes(copy, content, error));
}

bool history_source_is_intact(History *history, const Step *unit) {
  g_autofree char *path = path_resolve(unit->source, unit->directory);
  return history_holds(history, path, unit->source_digest);
}

bool history_has_source(History *history, const Step *unit) {
  g_autofree char *copy = history_copy_path(history, unit->source_digest, unit->source);
  return history_source_is_intact(history, unit) || g_file_test(copy, G_FILE_TEST_EXISTS);
}

static bool prune_copies(const History *history, GHashTable *copies, GError **error) {
  g_autofree char *folder = g_build_filename(history->directory, "copies", NULL);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_hash_table_contains(copies, name) && !remove_tree(path, error))
      return false;
  }
  return true;
}

bool history_prune(History *history, GHashTable *steps, GHashTable *copies, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < history->steps->len; i++) {
    const Entry *entry = history->steps->pdata[i];
    if (g_hash_table_contains(steps, entry))
      g_string_append_printf(text, "\n%s", entry->line);
  }
  g_autofree char *path = g_build_filename(history->directory, STEPS_FILE, NULL);
  return write_text(path, text->str, error) && prune_copies(history, copies, error);
}
