#include "matrix/study_keys.h"

#include <stddef.h>

/* The fields are of the types char *, GStrv, char *, GStrv, bool and unsigned. */
typedef enum { VALUE_PATH, VALUE_WORDS, VALUE_NAME, VALUE_NAMES, VALUE_YES_NO, VALUE_COUNT } Form;

typedef struct {
  EntryKind kind;
  Form form;
  const char *name;
  size_t offset;
  const char *fallback; /* as a file would spell it, or NULL */
} Key;

const char *const entry_kind_names[] = {"kernel", "input", "configuration", "target", NULL};

static const Key keys[] = {
    {KIND_KERNEL, VALUE_PATH, "source", offsetof(Kernel, source), NULL},
    {KIND_KERNEL, VALUE_PATH, "stable", offsetof(Kernel, stable), NULL},
    {KIND_KERNEL, VALUE_NAMES, "inputs", offsetof(Kernel, inputs), NULL},
    {KIND_KERNEL, VALUE_WORDS, "flags", offsetof(Kernel, flags.common), ""},
    {KIND_KERNEL, VALUE_YES_NO, "corpus", offsetof(Kernel, corpus), "yes"},
    {KIND_KERNEL, VALUE_YES_NO, "default", offsetof(Kernel, entry.by_default), "yes"},
    {KIND_INPUT, VALUE_PATH, "generator", offsetof(Input, generator), NULL},
    {KIND_INPUT, VALUE_PATH, "values", offsetof(Input, values), NULL},
    {KIND_INPUT, VALUE_COUNT, "count", offsetof(Input, count), "2048"},
    {KIND_INPUT, VALUE_YES_NO, "default", offsetof(Input, entry.by_default), "yes"},
    {KIND_CONFIGURATION, VALUE_WORDS, "flags", offsetof(Configuration, flags.common), NULL},
    {KIND_CONFIGURATION, VALUE_WORDS, "gcc-flags", offsetof(Configuration, flags.gcc), NULL},
    {KIND_CONFIGURATION, VALUE_NAME, "pair", offsetof(Configuration, pair), STRICT_CONFIGURATION},
    {KIND_CONFIGURATION, VALUE_NAME, "mechanism", offsetof(Configuration, mechanism), NULL},
    {KIND_CONFIGURATION, VALUE_NAMES, "includes", offsetof(Configuration, includes), ""},
    {KIND_CONFIGURATION, VALUE_YES_NO, "ablation", offsetof(Configuration, ablation), "yes"},
    {KIND_CONFIGURATION, VALUE_YES_NO, "default", offsetof(Configuration, entry.by_default), "yes"},
    {KIND_TARGET, VALUE_NAME, "processor", offsetof(Target, processor), NULL},
    {KIND_TARGET, VALUE_WORDS, "flags", offsetof(Target, flags.common), ""},
    {KIND_TARGET, VALUE_WORDS, "gcc-flags", offsetof(Target, flags.gcc), NULL},
    {KIND_TARGET, VALUE_WORDS, "emulator", offsetof(Target, emulator), ""},
    {KIND_TARGET, VALUE_YES_NO, "fma", offsetof(Target, fma), "yes"},
};

// NOLINTBEGIN(bugprone-macro-parentheses): `key` is being declared
#define FOR_EACH_KEY(key, entry)                                                                   \
  for (const Key *key = keys; (key) < keys + G_N_ELEMENTS(keys); (key)++)                          \
    if ((key)->kind == (entry)->kind)
// NOLINTEND(bugprone-macro-parentheses)
#define FIELD(type, entry, key) G_STRUCT_MEMBER(type, entry, (key)->offset)

static bool holds_text(const Key *key) {
  return key->form == VALUE_PATH || key->form == VALUE_NAME;
}

static bool holds_list(const Key *key) {
  return key->form == VALUE_WORDS || key->form == VALUE_NAMES;
}

static void clear_field(StudyEntry *entry, const Key *key) {
  if (holds_text(key))
    g_clear_pointer(&FIELD(char *, entry, key), g_free);
  if (holds_list(key))
    g_clear_pointer(&FIELD(GStrv, entry, key), g_strfreev);
}

GStrv names_in(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *lower = g_utf8_strdown(valid, -1);
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  char *rest = NULL;
  for (char *name = strtok_r(lower, " \t,;", &rest); name; name = strtok_r(NULL, " \t,;", &rest))
    g_strv_builder_add(names, name);
  return g_strv_builder_end(names);
}

static bool parse_name(const char *text, char **name, GError **error) {
  g_auto(GStrv) names = names_in(text);
  *name = g_strdup(*names);
  return g_strv_length(names) == 1 || fail(error, "one name is needed, not '%s'", text);
}

static bool parse_path(const char *text, const char *folder, char **path, GError **error) {
  g_autofree char *bare = strchr("\"'", *text) ? g_shell_unquote(text, NULL) : NULL;
  *path = g_canonicalize_filename(bare ? bare : text, folder);
  if (!g_utf8_validate(*path, -1, NULL))
    return fail(error, "the path is not UTF-8");
  return g_file_test(*path, G_FILE_TEST_IS_REGULAR) || fail(error, "there is no file %s", *path);
}

static bool parse_yes_no(const char *text, bool *value, GError **error) {
  static const char *const words[] = {"no", "yes", "false", "true"};
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
    *value = i % 2;
    if (g_ascii_strcasecmp(text, words[i]) == 0)
      return true;
  }
  return fail(error, "yes or no is needed, not '%s'", text);
}

static bool parse_field(StudyEntry *entry, const Key *key, const char *text, const char *folder,
                        GError **error) {
  clear_field(entry, key);
  if (key->form == VALUE_PATH)
    return parse_path(text, folder, &FIELD(char *, entry, key), error);
  if (key->form == VALUE_NAME)
    return parse_name(text, &FIELD(char *, entry, key), error);
  if (key->form == VALUE_YES_NO)
    return parse_yes_no(text, &FIELD(bool, entry, key), error);
  if (key->form == VALUE_WORDS && *text)
    return g_shell_parse_argv(text, NULL, &FIELD(GStrv, entry, key), error);
  if (holds_list(key)) {
    FIELD(GStrv, entry, key) = names_in(text);
    return true;
  }
  guint64 count = 0;
  if (!g_ascii_string_to_unsigned(text, 10, 1, MAX_INPUT_COUNT, &count, NULL))
    return fail(error, "a number from 1 to %d is needed, not '%s'", MAX_INPUT_COUNT, text);
  FIELD(unsigned, entry, key) = (unsigned)count;
  return true;
}

StudyEntry *entry_new(EntryKind kind, const char *name) {
  static const size_t sizes[] = {sizeof(Kernel), sizeof(Input), sizeof(Configuration),
                                 sizeof(Target)};
  StudyEntry *entry = g_malloc0(sizes[kind]);
  *entry = (StudyEntry){.kind = kind, .name = g_strdup(name)};
  FOR_EACH_KEY (key, entry)
    if (key->fallback)
      parse_field(entry, key, key->fallback, NULL, NULL);
  return entry;
}

void entry_free(StudyEntry *entry) {
  FOR_EACH_KEY (key, entry)
    clear_field(entry, key);
  g_free(entry->name);
  g_free(entry);
}

bool entry_set(StudyEntry *entry, const char *key, const char *text, const char *folder,
               GError **error) {
  g_autoptr(GString) known = g_string_new(NULL);
  FOR_EACH_KEY (candidate, entry) {
    g_string_append_printf(known, "%s%s", known->len ? ", " : "", candidate->name);
    if (g_ascii_strcasecmp(candidate->name, key) != 0)
      continue;
    /* What an earlier file said in the other way no longer holds. */
    if (entry->kind == KIND_INPUT && candidate->form == VALUE_PATH) {
      g_clear_pointer(&((Input *)entry)->generator, g_free);
      g_clear_pointer(&((Input *)entry)->values, g_free);
    }
    return parse_field(entry, candidate, text, folder, error);
  }
  return fail(error, "there is no such key (there are: %s)", known->str);
}

static json_t *field_to_json(const StudyEntry *entry, const Key *key) {
  if (holds_text(key))
    return FIELD(char *, entry, key) ? json_text(FIELD(char *, entry, key)) : NULL;
  if (holds_list(key))
    return FIELD(GStrv, entry, key) ? json_texts(FIELD(GStrv, entry, key)) : NULL;
  return key->form == VALUE_YES_NO ? json_boolean(FIELD(bool, entry, key))
                                   : json_integer(FIELD(unsigned, entry, key));
}

json_t *study_entry_to_json(const StudyEntry *entry) {
  json_t *json = json_pack("{ss}", "name", entry->name);
  FOR_EACH_KEY (key, entry)
    json_object_set_new(json, key->name, field_to_json(entry, key));
  return json;
}
