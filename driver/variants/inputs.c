/* A record has a line for each input: its state, its digest if it has one, and a LookupKind with
 * its escaped name, between tabs. A last line says that it is whole. */
#include "variants/inputs.h"

#include "capture/paths.h"
#include "capture/preload.h"
#include "capture/shim/lookups.h"
#include "support/files.h"
#include "support/process.h"

#include <sys/stat.h>

#define LAST_LINE "end\n"
#define NO_STATE "unknown" /* which matches nothing */

/* Larger files, and the system's, are known by their stamps alone. */
enum { LARGEST_DIGESTED_BYTES = 16 << 20, NANOSECONDS_PER_MICROSECOND = 1000 };

static char *listing_of(const char *folder) {
  g_auto(GStrv) names = folder_names(folder);
  return digest_of_texts(names);
}

/* Less what a shell sets anew for each command. */
static char *digest_of_environment(void) {
  g_auto(GStrv) environment = g_get_environ();
  for (const char *const *name = (const char *[]){"_", "OLDPWD", "SHLVL", NULL}; *name; name++)
    environment = g_environ_unsetenv(environment, *name);
  return digest_of_texts(environment);
}

/* `lookup` is a LookupKind and a name. */
static char *state_of(const char *lookup) {
  const char *name = lookup + 1;
  struct stat status;
  if (*lookup == LOOKUP_VARIABLE)
    return digest_of_texts((char *[]){(char *)g_getenv(name), NULL});
  if (*lookup == LOOKUP_ENVIRONMENT)
    return digest_of_environment();
  if (stat(name, &status) != 0)
    return g_strdup("-");
  if (*lookup == LOOKUP_LISTING)
    return listing_of(name);
  char *stamp = *lookup == LOOKUP_CONTENTS ? file_stamp(name) : NULL;
  return stamp ? stamp : g_strdup_printf("type %o", status.st_mode & S_IFMT);
}

static void *load_digest(void *path, GError **error) {
  return digest_of_file(path, error);
}

static bool is_of_system(const char *path) {
  static const char *const folders[] = {"/usr/include", "/usr/lib", "/usr/lib64", "/usr/bin",
                                        "/lib",         "/lib64",   "/bin"};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    if (path_is_within(path, folders[i]))
      return true;
  return false;
}

/* With it, a file that was only touched or checked out again has not changed. */
static const char *digest_of(Store *store, const char *lookup, const char *state) {
  const char *path = lookup + 1;
  struct stat status;
  if (*lookup != LOOKUP_CONTENTS || is_of_system(path) || stat(path, &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_size > LARGEST_DIGESTED_BYTES)
    return "";
  g_autofree char *key = g_strconcat("input ", state, path, NULL);
  const char *digest = store_remember(store, key, load_digest, (char *)path, g_free, NULL);
  return digest ? digest : "";
}

/* What is in the store never changes, and the kernel's files differ for each process. */
static bool is_input(const char *lookup, const char *store_folder) {
  static const char *const our_variables[] = {"TMPDIR", "LD_PRELOAD", LOOKUPS_VARIABLE, NULL};
  const char *name = lookup + 1;
  if (*lookup == LOOKUP_VARIABLE)
    return !g_strv_contains(our_variables, name);
  return !path_is_within(name, store_folder) && !path_is_within(name, "/proc") &&
         !path_is_within(name, "/sys");
}

/* A statically linked program logs nothing, not even itself, so its record never counts as whole.
 */
static char *record_of(Store *store, const char *program, const char *log, gsize size,
                       gint64 start) {
  g_autofree char *store_folder = store_path(store, NULL, NULL);
  g_autoptr(GHashTable) lookups = g_hash_table_new(g_str_hash, g_str_equal);
  for (const char *lookup = log; lookup < log + size; lookup += strlen(lookup) + 1)
    if (*lookup && is_input(lookup, store_folder))
      g_hash_table_add(lookups, (char *)lookup);

  GString *record = g_string_new(NULL);
  g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(lookups), (GCompareFunc)strcmp);
  for (const GList *item = sorted; item; item = item->next) {
    const char *lookup = item->data;
    g_autofree char *state = state_of(lookup);
    const char *digest = digest_of(store, lookup, state);
    g_autofree char *escaped = g_strescape(lookup, NULL);
    bool changed_meanwhile = *lookup == LOOKUP_CONTENTS && g_ascii_isdigit(*state) &&
                             path_change_time(lookup + 1) > start;
    g_string_append_printf(record, "%s\t%s\t%s\n", changed_meanwhile ? NO_STATE : state,
                           changed_meanwhile ? "" : digest, escaped);
  }
  g_autofree char *itself = g_strdup_printf("%c%s", LOOKUP_CONTENTS, program);
  g_string_append(record, g_hash_table_contains(lookups, itself) ? LAST_LINE : "");
  return g_string_free(record, FALSE);
}

static char *keep_record(Store *store, const char *record, GError **error) {
  g_autofree char *name = digest_of_texts((char *[]){(char *)record, NULL});
  g_autofree char *folder = store_path(store, "compile-inputs", NULL);
  g_autofree char *path = store_path(store, "compile-inputs", name);
  bool kept = g_file_test(path, G_FILE_TEST_EXISTS) ||
              (make_directory(folder, error) && write_text(path, record, error));
  return kept ? g_steal_pointer(&name) : NULL;
}

char *inputs_of_run(Store *store, const char *program, const char *folder, WatchedRun run,
                    void *data, GError **error) {
  g_autofree char *log_path = g_build_filename(folder, "lookups", NULL);
  g_auto(GStrv) environment = preload_into(g_get_environ(), "libbmoa-lookups.so", error);
  if (!environment || !g_file_set_contents_full(log_path, "", 0, 0, 0666, error))
    return NULL;
  environment = g_environ_setenv(environment, LOOKUPS_VARIABLE, log_path, TRUE);
  environment = g_environ_setenv(environment, "TMPDIR", folder, TRUE);
  gint64 start = g_get_real_time() * NANOSECONDS_PER_MICROSECOND;
  g_autofree char *log = NULL;
  gsize size = 0;
  if (!run(environment, data, error) || !g_file_get_contents(log_path, &log, &size, error) ||
      !remove_tree(log_path, error))
    return NULL;
  g_autofree char *record = record_of(store, program, log, size, start);
  return keep_record(store, record, error);
}

typedef struct {
  char *const *command;
  const char *directory;
} Compile;

static bool run_compile(char **environment, void *data, GError **error) {
  const Compile *compile = data;
  return run_tool_in(environment, compile->command, compile->directory, NULL, NULL, error);
}

char *inputs_of_compile(Store *store, char *const *command, const char *directory,
                        const char *folder, GError **error) {
  return inputs_of_run(store, command[0], folder, run_compile, &(Compile){command, directory},
                       error);
}

char *inputs_changed_after(Store *store, const char *record, gint64 time) {
  g_autofree char *path = store_path(store, "compile-inputs", record);
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  for (char *rest = text; rest;) {
    const char *escaped = strrchr(strsep(&rest, "\n"), '\t');
    g_autofree char *lookup = escaped ? g_strcompress(escaped + 1) : NULL;
    if (lookup && *lookup == LOOKUP_CONTENTS && g_file_test(lookup + 1, G_FILE_TEST_IS_REGULAR) &&
        path_change_time(lookup + 1) > time)
      return g_strdup(lookup + 1);
  }
  return NULL;
}

static bool line_holds(Store *store, char *line) {
  const char *state = strsep(&line, "\t");
  const char *digest = strsep(&line, "\t");
  if (!line || !*line || g_str_has_suffix(line, "\\"))
    return false;
  g_autofree char *lookup = g_strcompress(line);
  g_autofree char *now = *lookup ? state_of(lookup) : NULL;
  return now && (g_str_equal(state, now) ||
                 (*digest && g_str_equal(digest, digest_of(store, lookup, now))));
}

typedef struct {
  Store *store;
  const char *path;
} Check;

static void *check_record(void *data, GError **error G_GNUC_UNUSED) {
  const Check *check = data;
  g_autofree char *text = NULL;
  bool holds =
      g_file_get_contents(check->path, &text, NULL, NULL) && g_str_has_suffix(text, "\n" LAST_LINE);
  for (char *rest = text; holds && !g_str_equal(rest, LAST_LINE);)
    holds = line_holds(check->store, strsep(&rest, "\n"));
  return g_memdup2(&holds, sizeof holds);
}

bool inputs_unchanged(Store *store, const char *record) {
  g_autofree char *path = store_path(store, "compile-inputs", record);
  return *(bool *)store_remember(store, path, check_record, &(Check){store, path}, g_free, NULL);
}
