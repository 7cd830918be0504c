#include "capture/origin.h"

#include "capture/binary.h"
#include "capture/paths.h"
#include "support/files.h"

typedef struct {
  Recording *recording;
  const char *product;
} Search;

void arguments_add(GStrvBuilder *arguments, char tag, const char *text) {
  g_autofree char *argument = g_strdup_printf("%c%s", tag, text);
  g_strv_builder_add(arguments, argument);
}

static const Step *add_unknown(const Search *search, StepKind kind, const char *name,
                               const char *digest, GError **error) {
  Step step = {.kind = kind, .output = name, .digest = digest};
  step.source = kind == STEP_LEFTOVER ? search->product : NULL;
  return history_add(search->recording->history, &step, error);
}

/* If no compiler that was watched can have made its code, one that BMOA does not know has. */
static bool may_be_of_a_unit(const History *history, GBytes *content) {
  const GPtrArray *steps = history_steps(history);
  g_autoptr(GHashTable) tried = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    if (step->kind != STEP_UNIT || !g_hash_table_add(tried, (char *)step->compiler))
      continue;
    const Compiler *compiler = compiler_find(step->compiler, NULL, NULL);
    if (compiler && binary_may_be_from(content, compiler))
      return true;
  }
  return false;
}

bool origin_is_altered_source(const Recording *recording, const char *path) {
  g_autoptr(GBytes) content =
      path_change_time(path) >= recording->start && g_file_test(path, G_FILE_TEST_IS_REGULAR)
          ? binary_read(path, NULL)
          : NULL;
  return content && binary_is_compiled(content) && may_be_of_a_unit(recording->history, content);
}

static StepKind kind_of_unknown_object(const Recording *recording, const char *path,
                                       GBytes *content) {
  bool is_new = path_change_time(path) >= recording->start;
  if (binary_is_compiled(content) && !is_new)
    return STEP_LEFTOVER;
  const Step *latest = history_latest(recording->history, path);
  bool is_altered =
      (latest && latest->fresh && latest->kind == STEP_UNIT) ||
      (binary_is_compiled(content) && may_be_of_a_unit(recording->history, content)) ||
      doubts_find_unit(recording->doubts, content);
  return is_altered ? STEP_ALTERED : STEP_READY_MADE;
}

/* `archive` is NULL for an object that is a file of its own. */
static const Step *object_origin(const Search *search, const char *path, const char *archive,
                                 GBytes *content, GError **error) {
  const Recording *recording = search->recording;
  g_autofree char *digest = digest_of_bytes(content);
  const Step *step = history_maker(recording->history, digest, path);
  if (!step) {
    StepKind kind = kind_of_unknown_object(recording, path, content);
    g_autofree char *name =
        archive ? g_strdup_printf("%s(%s)", archive, strrchr(path, '/') + 1) : g_strdup(path);
    if (kind == STEP_READY_MADE && path_change_time(archive ? archive : path) >= recording->start &&
        !doubts_add_unknown(recording->doubts, UNKNOWN_OBJECT, name, content, error))
      return NULL;
    step = add_unknown(search, kind, name, digest, error);
  }
  bool is_replayed = step && (step->kind == STEP_UNIT || step->kind == STEP_RELOCATABLE);
  return step && (is_replayed ||
                  history_keep_copy(recording->history, digest, READY_OBJECT_NAME, content, error))
             ? step
             : NULL;
}

/* An archive is read when it is used, so it does not matter by which commands it was made. */
static const Step *archive_origin(const Search *search, const char *path, GError **error) {
  Recording *recording = search->recording;
  g_autofree char *key = g_strconcat(path, " ", history_digest(recording->history, path), NULL);
  const Step *archive = g_hash_table_lookup(recording->archives, key);
  g_autoptr(GArray) members = archive ? NULL : archive_members(path, error);
  if (!members)
    return archive;
  g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
  bool is_thin = false;
  for (guint i = 0; i < members->len; i++) {
    const Member *member = &g_array_index(members, Member, i);
    const Step *step = object_origin(search, member->path, path, member->content, error);
    if (!step)
      return NULL;
    is_thin |= member->is_outside;
    arguments_add(arguments, ARGUMENT_STEP, step->id);
  }
  g_auto(GStrv) words = g_strv_builder_end(arguments);
  Step step = {.kind = STEP_ARCHIVE, .output = path, .words = (const char *const *)words};
  archive = history_add(recording->history, &step, error);
  if (!is_thin)
    g_hash_table_insert(recording->archives, g_steal_pointer(&key), (void *)archive);
  return archive;
}

static bool is_installed(const char *path) {
  static const char *const prefixes[] = {"/usr", "/lib", "/lib64", "/opt"};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (path_is_within(path, prefixes[i]))
      return true;
  return false;
}

/* Any other library is a dependency of the build, and is not even read. */
static bool may_be_built_here(const Recording *recording, const char *spelled, const char *path,
                              const char *directory) {
  return !g_path_is_absolute(spelled) || path_is_within(path, recording->root) ||
         path_is_within(path, directory) || history_latest(recording->history, path) ||
         path_change_time(path) >= recording->start;
}

static const Step *origin_of(const Search *search, BinaryKind kind, const char *path,
                             GError **error) {
  if (kind == BINARY_ARCHIVE)
    return archive_origin(search, path, error);
  if (kind == BINARY_OBJECT) {
    g_autoptr(GBytes) content = binary_read(path, error);
    return content ? object_origin(search, path, NULL, content, error) : NULL;
  }
  History *history = search->recording->history;
  const Step *maker = NULL;
  if (!history_program_at(history, path, &maker, error))
    return NULL;
  if (maker)
    return maker;
  bool is_fetched = path_change_time(path) >= search->recording->start;
  g_autoptr(GBytes) content = is_fetched ? binary_read(path, NULL) : NULL;
  if (content &&
      !doubts_add_unknown(search->recording->doubts, UNKNOWN_PROGRAM, path, content, error))
    return NULL;
  return add_unknown(search, is_fetched ? STEP_READY_MADE : STEP_LEFTOVER, path,
                     history_digest(history, path), error);
}

static bool is_replaced(const History *history, const Step *step) {
  if (step->kind != STEP_ARCHIVE)
    return step->kind == STEP_SHARED;
  for (const char *const *word = step->words; *word; word++) {
    StepKind kind = history_step(history, *word + 1)->kind;
    if (kind == STEP_UNIT || kind == STEP_RELOCATABLE)
      return true;
  }
  return false;
}

bool origin_add_argument(Recording *recording, GStrvBuilder *arguments, const char *text,
                         const char *file, const char *product, const char *directory,
                         GError **error) {
  Search search = {recording, product};
  g_autofree char *path = path_resolve(file, directory);
  BinaryKind kind = binary_kind(path);
  bool is_own = kind != BINARY_NONE && (may_be_built_here(recording, file, path, directory) ||
                                        (kind == BINARY_OBJECT && !is_installed(path)));
  if (!is_own && (kind == BINARY_NONE || is_installed(path))) {
    arguments_add(arguments, ARGUMENT_TEXT, text);
    return true;
  }
  const Step *step = is_own ? origin_of(&search, kind, path, error)
                            : add_unknown(&search, STEP_READY_MADE, path, NULL, error);
  if (!step)
    return false;
  bool stands_in = kind == BINARY_OBJECT || is_replaced(recording->history, step);
  if (!stands_in)
    arguments_add(arguments, ARGUMENT_TEXT, text);
  arguments_add(arguments, stands_in ? ARGUMENT_STEP : ARGUMENT_ORIGIN, step->id);
  return true;
}
