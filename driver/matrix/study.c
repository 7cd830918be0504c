#include "matrix/study.h"

#include "matrix/study_keys.h"
#include "support/install.h"
#include "support/mechanisms.h"

char *read_users_text(const char *path, GError **error) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &text, &size, error))
    return NULL;
  if (strlen(text) < size) {
    fail(error, "%s is not plain text; save it as UTF-8", path);
    return NULL;
  }
  return g_strdup(skip_bom(text));
}

static StudyEntry *entry_named(const Study *study, EntryKind kind, const char *name) {
  for (guint i = 0; i < study->entries[kind]->len; i++) {
    StudyEntry *entry = study->entries[kind]->pdata[i];
    if (g_str_equal(entry->name, name))
      return entry;
  }
  return NULL;
}

/* Names become parts of other names, of output ids and of shell words, so they are kept plain. */
static bool read_section(Study *study, GKeyFile *file, const char *section, const char *folder,
                         GError **error) {
  g_auto(GStrv) words = names_in(section);
  EntryKind kind = 0;
  while (kind < KIND_COUNT && g_strcmp0(*words, entry_kind_names[kind]) != 0)
    kind++;
  if (g_strv_length(words) != 2 || kind == KIND_COUNT)
    return fail(error, "a section is named kernel, input, configuration or target, and a name");
  if (!g_regex_match_simple("^\\w[\\w-]{0,63}$", words[1], 0, 0))
    return fail(error, "a name is up to 64 letters, digits, '_' and '-'");
  StudyEntry *entry = entry_named(study, kind, words[1]);
  if (!entry) {
    entry = entry_new(kind, words[1]);
    g_ptr_array_add(study->entries[kind], entry);
  }

  g_auto(GStrv) names = g_key_file_get_keys(file, section, NULL, NULL);
  for (char **key = names; *key; key++) {
    g_autofree char *text = g_key_file_get_value(file, section, *key, NULL);
    if (!entry_set(entry, *key, g_strstrip(text), folder, error)) {
      g_prefix_error(error, "%s: ", *key);
      return false;
    }
  }
  return true;
}

static bool read_study(Study *study, const char *path, GError **error) {
  g_autofree char *text = read_users_text(path, error);
  if (!text)
    return false;
  /* Any line ending will do, and so will the no-break spaces of text copied from a page. */
  g_auto(GStrv) pieces = g_strsplit(g_strdelimit(text, "\r", '\n'), "\xc2\xa0", -1);
  g_autofree char *plain = g_strjoinv(" ", pieces);
  g_autoptr(GKeyFile) file = g_key_file_new();
  if (!g_key_file_load_from_data(file, plain, -1, G_KEY_FILE_NONE, error)) {
    g_prefix_error(error, "%s: ", path);
    return false;
  }
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);
  g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
  for (char **section = sections; *section; section++) {
    if (!read_section(study, file, *section, folder, error)) {
      g_prefix_error(error, "%s: [%s]: ", path, *section);
      return false;
    }
  }
  return *sections || fail(error, "%s has no section, such as [kernel NAME]", path);
}

static bool check_names(const Study *study, EntryKind kind, char *const *names, GError **error) {
  for (; names && *names; names++)
    if (!study_find(study, kind, *names, error))
      return false;
  return true;
}

static bool check_key(bool is_set, const char *key, GError **error) {
  return is_set || fail(error, "it needs the key %s", key);
}

static bool check_configuration(const Study *study, const Configuration *configuration,
                                GError **error) {
  const char *mechanism = configuration->mechanism;
  if (!check_key(configuration->flags.common, "flags", error))
    return false;
  if (mechanism && !mechanism_named(mechanism))
    return fail(error, "'%s' is no mechanism, such as contraction or reassociation", mechanism);
  if (mechanism && *configuration->includes)
    return fail(error, "it either isolates a mechanism or includes others, not both");
  return study_find(study, KIND_CONFIGURATION, configuration->pair, error) &&
         check_names(study, KIND_CONFIGURATION, configuration->includes, error);
}

static bool check_entry(const Study *study, const StudyEntry *entry, GError **error) {
  const Kernel *kernel = (const Kernel *)entry;
  const Input *input = (const Input *)entry;
  switch (entry->kind) {
  case KIND_KERNEL:
    return check_key(kernel->source, "source", error) &&
           check_names(study, KIND_INPUT, kernel->inputs, error);
  case KIND_INPUT:
    return check_key(input->generator || input->values, "generator or values", error);
  case KIND_CONFIGURATION:
    return check_configuration(study, (const Configuration *)entry, error);
  default:
    return check_key(((const Target *)entry)->processor, "processor", error);
  }
}

static bool check_study(const Study *study, GError **error) {
  for (EntryKind kind = 0; kind < KIND_COUNT; kind++) {
    for (guint i = 0; i < study->entries[kind]->len; i++) {
      const StudyEntry *entry = study->entries[kind]->pdata[i];
      if (!check_entry(study, entry, error)) {
        g_prefix_error(error, "[%s %s]: ", entry_kind_names[kind], entry->name);
        return false;
      }
    }
  }
  return true;
}

Study *study_load(char *const *files, GError **error) {
  g_autoptr(Study) study = g_new(Study, 1);
  for (EntryKind kind = 0; kind < KIND_COUNT; kind++)
    study->entries[kind] = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
  g_autofree char *installed = install_path(STUDY_FOLDER "/paper.study");
  if (!read_study(study, installed, error))
    return NULL;
  for (; files && *files; files++)
    if (!read_study(study, *files, error))
      return NULL;
  return check_study(study, error) ? g_steal_pointer(&study) : NULL;
}

void study_free(Study *study) {
  for (EntryKind kind = 0; kind < KIND_COUNT; kind++)
    g_ptr_array_unref(study->entries[kind]);
  g_free(study);
}

const void *study_find(const Study *study, EntryKind kind, const char *name, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_autofree char *lower = g_utf8_strdown(valid, -1);
  const StudyEntry *entry = entry_named(study, kind, lower);
  if (entry)
    return entry;
  g_autoptr(GString) known = g_string_new(NULL);
  for (guint i = 0; i < study->entries[kind]->len; i++)
    g_string_append_printf(known, "%s%s", i ? ", " : "",
                           ((StudyEntry *)study->entries[kind]->pdata[i])->name);
  fail(error, "there is no %s '%s' (there are: %s)", entry_kind_names[kind], valid, known->str);
  return NULL;
}
