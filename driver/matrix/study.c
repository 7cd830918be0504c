#include "matrix/study.h"

#include "support/install.h"
#include "support/mechanisms.h"

typedef enum { VALUE_PATH, VALUE_WORDS, VALUE_NAME, VALUE_NAMES, VALUE_YES_NO, VALUE_COUNT } Form;

typedef struct {
  const char *kind, *name;
  Form form;
  const char *fallback;  /* as a file would spell it, or NULL */
  const char *refers_to; /* the kind of entry that a name must be, or NULL */
} Key;

static const char *const kinds[] = {"kernel", "input", "configuration", "target", NULL};

static const Key keys[] = {
    {"kernel", "source", VALUE_PATH, NULL, NULL},
    {"kernel", "stable", VALUE_PATH, NULL, NULL},
    {"kernel", "inputs", VALUE_NAMES, NULL, "input"},
    {"kernel", "flags", VALUE_WORDS, "", NULL},
    {"kernel", "corpus", VALUE_YES_NO, "yes", NULL},
    {"kernel", "default", VALUE_YES_NO, "yes", NULL},
    {"input", "generator", VALUE_PATH, NULL, NULL},
    {"input", "values", VALUE_PATH, NULL, NULL},
    {"input", "count", VALUE_COUNT, "2048", NULL},
    {"input", "default", VALUE_YES_NO, "yes", NULL},
    {"configuration", "flags", VALUE_WORDS, NULL, NULL},
    {"configuration", "gcc-flags", VALUE_WORDS, NULL, NULL},
    {"configuration", "pair", VALUE_NAME, STRICT_CONFIGURATION, "configuration"},
    {"configuration", "mechanism", VALUE_NAME, NULL, NULL},
    {"configuration", "includes", VALUE_NAMES, "", "configuration"},
    {"configuration", "ablation", VALUE_YES_NO, "yes", NULL},
    {"configuration", "default", VALUE_YES_NO, "yes", NULL},
    {"target", "processor", VALUE_NAME, NULL, NULL},
    {"target", "flags", VALUE_WORDS, "", NULL},
    {"target", "gcc-flags", VALUE_WORDS, NULL, NULL},
    {"target", "emulator", VALUE_WORDS, "", NULL},
    {"target", "fma", VALUE_YES_NO, "yes", NULL},
};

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

static json_t *parse_names(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *lower = g_utf8_strdown(valid, -1);
  json_t *names = json_array();
  char *rest = NULL;
  for (char *name = strtok_r(lower, " \t,;", &rest); name; name = strtok_r(NULL, " \t,;", &rest))
    json_array_append_new(names, json_string(name));
  return names;
}

static json_t *parse_name(const char *text, GError **error) {
  g_autoptr(json_t) names = parse_names(text);
  if (json_array_size(names) != 1)
    fail(error, "one name is needed, not '%s'", text);
  return json_array_size(names) == 1 ? json_incref(json_array_get(names, 0)) : NULL;
}

static json_t *parse_path(const char *text, const char *folder, GError **error) {
  g_autofree char *bare = strchr("\"'", *text) ? g_shell_unquote(text, NULL) : NULL;
  g_autofree char *path = g_canonicalize_filename(bare ? bare : text, folder);
  if (!g_utf8_validate(path, -1, NULL))
    fail(error, "the path is not UTF-8");
  else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    fail(error, "there is no file %s", path);
  else
    return json_string(path);
  return NULL;
}

static json_t *parse_words(const char *text, GError **error) {
  g_auto(GStrv) words = NULL;
  if (!*text)
    return json_array();
  return g_shell_parse_argv(text, NULL, &words, error) ? json_texts(words) : NULL;
}

static json_t *parse_yes_no(const char *text, GError **error) {
  static const char *const words[] = {"no", "yes", "false", "true"};
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    if (g_ascii_strcasecmp(text, words[i]) == 0)
      return json_boolean(i % 2);
  fail(error, "yes or no is needed, not '%s'", text);
  return NULL;
}

static json_t *parse_value(Form form, const char *text, const char *folder, GError **error) {
  guint64 count = 0;
  switch (form) {
  case VALUE_PATH:
    return parse_path(text, folder, error);
  case VALUE_WORDS:
    return parse_words(text, error);
  case VALUE_NAME:
    return parse_name(text, error);
  case VALUE_NAMES:
    return parse_names(text);
  case VALUE_YES_NO:
    return parse_yes_no(text, error);
  default:
    if (!g_ascii_string_to_unsigned(text, 10, 1, MAX_INPUT_COUNT, &count, NULL))
      fail(error, "a number from 1 to %d is needed, not '%s'", MAX_INPUT_COUNT, text);
    return count ? json_integer((json_int_t)count) : NULL;
  }
}

static const Key *find_key(const char *kind, const char *name, GError **error) {
  g_autoptr(GString) known = g_string_new(NULL);
  for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++) {
    if (strcmp(key->kind, kind) != 0)
      continue;
    if (g_ascii_strcasecmp(key->name, name) == 0)
      return key;
    g_string_append_printf(known, "%s%s", known->len ? ", " : "", key->name);
  }
  fail(error, "there is no such key (there are: %s)", known->str);
  return NULL;
}

static json_t *entry_new(const char *kind, const char *name) {
  json_t *entry = json_pack("{ss}", "name", name);
  for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
    if (key->fallback && strcmp(key->kind, kind) == 0)
      json_object_set_new(entry, key->name, parse_value(key->form, key->fallback, NULL, NULL));
  return entry;
}

static bool set_key(json_t *entry, const char *kind, const char *name, const char *text,
                    const char *folder, GError **error) {
  const Key *key = find_key(kind, name, error);
  if (!key || json_object_set_new(entry, key->name, parse_value(key->form, text, folder, error)))
    return false;
  /* What an earlier file said in the other way no longer holds. */
  if (key->form == VALUE_PATH && strcmp(kind, "input") == 0)
    json_object_del(entry, strcmp(key->name, "values") == 0 ? "generator" : "values");
  return true;
}

/* Names become parts of other names, of output ids and of shell words, so they are kept plain. */
static bool read_section(json_t *study, GKeyFile *file, const char *section, const char *folder,
                         GError **error) {
  g_autoptr(json_t) words = parse_names(section);
  const char *kind = json_string_value(json_array_get(words, 0));
  const char *name = json_string_value(json_array_get(words, 1));
  if (json_array_size(words) != 2 || !g_strv_contains(kinds, kind))
    return fail(error, "a section is named kernel, input, configuration or target, and a name");
  if (!g_regex_match_simple("^\\w[\\w-]{0,63}$", name, 0, 0))
    return fail(error, "a name is up to 64 letters, digits, '_' and '-'");
  json_t *entries = json_object_get(study, kind);
  if (!json_object_get(entries, name))
    json_object_set_new(entries, name, entry_new(kind, name));

  g_auto(GStrv) names = g_key_file_get_keys(file, section, NULL, NULL);
  for (char **key = names; *key; key++) {
    g_autofree char *text = g_key_file_get_value(file, section, *key, NULL);
    if (!set_key(json_object_get(entries, name), kind, *key, g_strstrip(text), folder, error)) {
      g_prefix_error(error, "%s: ", *key);
      return false;
    }
  }
  return true;
}

static bool read_study(json_t *study, const char *path, GError **error) {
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

static bool check_references(const json_t *study, const char *kind, const json_t *entry,
                             GError **error) {
  for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++) {
    const json_t *value = json_object_get(entry, key->name);
    if (!key->refers_to || strcmp(key->kind, kind) != 0)
      continue;
    if (json_is_string(value) &&
        !study_find(study, key->refers_to, json_string_value(value), error))
      return false;
    for (size_t i = 0; i < json_array_size(value); i++)
      if (!study_find(study, key->refers_to, json_string_value(json_array_get(value, i)), error))
        return false;
  }
  return true;
}

static bool check_entry(const json_t *study, const char *kind, const json_t *entry,
                        GError **error) {
  static const struct {
    const char *kind, *key, *or_key;
  } needs[] = {{"kernel", "source", NULL},
               {"input", "generator", "values"},
               {"configuration", "flags", NULL},
               {"target", "processor", NULL}};
  for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
    if (strcmp(needs[i].kind, kind) == 0 && !json_object_get(entry, needs[i].key) &&
        !(needs[i].or_key && json_object_get(entry, needs[i].or_key)))
      return fail(error, "it needs the key %s%s%s", needs[i].key, needs[i].or_key ? " or " : "",
                  needs[i].or_key ? needs[i].or_key : "");
  const char *mechanism = json_get_text(entry, "mechanism");
  if (mechanism && !mechanism_named(mechanism))
    return fail(error, "'%s' is no mechanism, such as contraction or reassociation", mechanism);
  if (mechanism && json_array_size(json_object_get(entry, "includes")))
    return fail(error, "it either isolates a mechanism or includes others, not both");
  return check_references(study, kind, entry, error);
}

static bool check_study(const json_t *study, GError **error) {
  for (const char *const *kind = kinds; *kind; kind++) {
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (json_object_get(study, *kind), name, entry) {
      if (!check_entry(study, *kind, entry, error)) {
        g_prefix_error(error, "[%s %s]: ", *kind, name);
        return false;
      }
    }
  }
  return true;
}

json_t *study_load(char *const *files, GError **error) {
  g_autoptr(json_t) study = json_object();
  for (const char *const *kind = kinds; *kind; kind++)
    json_object_set_new(study, *kind, json_object());
  g_autofree char *installed = install_path(STUDY_FOLDER "/paper.study");
  if (!read_study(study, installed, error))
    return NULL;
  for (; files && *files; files++)
    if (!read_study(study, *files, error))
      return NULL;
  return check_study(study, error) ? g_steal_pointer(&study) : NULL;
}

json_t *study_find(const json_t *study, const char *kind, const char *name, GError **error) {
  json_t *entries = json_object_get(study, kind);
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_autofree char *lower = g_utf8_strdown(valid, -1);
  json_t *entry = json_object_get(entries, lower);
  if (entry)
    return entry;
  g_autoptr(GString) known = g_string_new(NULL);
  const char *other = NULL;
  json_object_foreach (entries, other, entry)
    g_string_append_printf(known, "%s%s", known->len ? ", " : "", other);
  fail(error, "there is no %s '%s' (there are: %s)", kind, valid, known->str);
  return NULL;
}

bool study_lists(const json_t *entry, const char *key, const char *name) {
  const json_t *names = json_object_get(entry, key);
  for (size_t i = 0; i < json_array_size(names); i++)
    if (g_strcmp0(json_string_value(json_array_get(names, i)), name) == 0)
      return true;
  return false;
}
