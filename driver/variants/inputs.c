#include "variants/inputs.h"

#include "capture/paths.h"
#include "support/files.h"

#include <sys/stat.h>

/* Make's quoting: a backslash guards a space or a #, $$ is a $, and lines end in a backslash. */
static GStrv prerequisites_of(const char *rule) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autoptr(GString) word = g_string_new(NULL);
  const char *colon = strchr(rule, ':');
  for (const char *at = colon ? colon + 1 : ""; *at; at++) {
    if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) {
      g_string_append_c(word, *++at);
    } else if (*at != ' ' && *at != '\n' && !(at[0] == '\\' && at[1] == '\n')) {
      g_string_append_c(word, *at);
    } else if (word->len) {
      g_strv_builder_add(words, word->str);
      g_string_truncate(word, 0);
    }
  }
  return g_strv_builder_end(words);
}

static char *in_directory_of(const Unit *unit, const char *path) {
  return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(unit->directory, path, NULL);
}

static GStrv search_path_of(const Unit *unit) {
  static const char *const options[] = {"-I", "-iquote", "-isystem"};
  g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
  g_autofree char *beside_source = g_path_get_dirname(unit->source);
  g_strv_builder_add(folders, beside_source);
  for (char **flag = unit->flags; *flag; flag++) {
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
      if (!g_str_has_prefix(*flag, options[i]))
        continue;
      const char *joined = *flag + strlen(options[i]);
      if (*joined || flag[1])
        g_strv_builder_add(folders, *joined ? joined : flag[1]);
    }
  }
  return g_strv_builder_end(folders);
}

/* A new header can hide one that was read, so note where else on the search path its name is. */
static json_t *namesakes_of(const Unit *unit, json_t *files) {
  g_auto(GStrv) folders = search_path_of(unit);
  json_t *namesakes = json_array();
  const char *file = NULL;
  json_t *unused = NULL;
  json_object_foreach (files, file, unused) {
    g_autofree char *name = g_path_get_basename(file);
    for (char **folder = folders; *folder; folder++) {
      g_autofree char *relative = g_build_filename(*folder, name, NULL);
      g_autofree char *path = in_directory_of(unit, relative);
      if (g_file_test(path, G_FILE_TEST_EXISTS))
        json_array_append_new(namesakes, json_text(relative));
    }
  }
  return namesakes;
}

static void record_file(Store *store, const Unit *unit, const char *name, json_t *files) {
  /* A name that make's syntax or JSON garbled finds no file, and so never matches later. */
  g_autofree char *given = in_directory_of(unit, name);
  g_autofree char *path = g_utf8_make_valid(given, -1);
  g_autofree char *stamp = file_stamp(path);
  const char *digest = stamp ? store_file_digest(store, path, NULL) : NULL;
  json_object_set_new(files, path, json_pack("{ss? ss?}", "stamp", stamp, "digest", digest));
}

/* The rule leaves out the build's own policies, which the plugin reads. */
static GStrv files_read(const Unit *unit, const char *rule) {
  static const char policy_option[] = "-bmoa-policy=";
  g_auto(GStrv) listed = prerequisites_of(rule);
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  g_strv_builder_addv(names, (const char **)listed);
  for (char **flag = unit->flags; *flag; flag++)
    if (strstr(*flag, policy_option))
      g_strv_builder_add(names, strstr(*flag, policy_option) + strlen(policy_option));
  return g_strv_builder_end(names);
}

/* Where the rule of the unit's last compile is kept, whatever flags we added to it. */
static char *last_rule_path(const Store *store, const Unit *unit) {
  g_autofree char *flags = digest_of_texts(unit->flags);
  g_autofree char *name = digest_of_texts((char *[]){unit->directory, unit->source, flags, NULL});
  return store_path(store, "rules", name);
}

bool inputs_predate_object(const Store *store, const Unit *unit) {
  g_autofree char *rule_file = last_rule_path(store, unit);
  g_autofree char *rule = NULL;
  gint64 built = path_change_time(unit->object);
  if (!g_file_get_contents(rule_file, &rule, NULL, NULL) ||
      path_change_time(unit->compiler->path) > built)
    return false;
  g_auto(GStrv) names = files_read(unit, rule);
  for (char **name = names; *name; name++) {
    g_autofree char *path = in_directory_of(unit, *name);
    gint64 changed = path_change_time(path);
    /* Capture has checked the source itself, by its content. */
    if (!g_str_equal(*name, unit->source) && (!changed || changed > built))
      return false;
  }
  return true;
}

json_t *inputs_record(Store *store, const Unit *unit, const char *rule_file, GError **error) {
  g_autofree char *rule = NULL;
  if (!g_file_get_contents(rule_file, &rule, NULL, error))
    return NULL;
  g_autofree char *rules = store_path(store, "rules", NULL);
  g_autofree char *last_rule = last_rule_path(store, unit);
  if (!make_directory(rules, error) || !write_text(last_rule, rule, error))
    return NULL;
  g_auto(GStrv) names = files_read(unit, rule);
  json_t *files = json_object();
  for (char **name = names; *name; name++)
    record_file(store, unit, *name, files);
  return json_pack("{so so}", "files", files, "namesakes", namesakes_of(unit, files));
}

bool inputs_unchanged(Store *store, const Unit *unit, const json_t *inputs) {
  json_t *files = json_object_get(inputs, "files");
  const char *path = NULL;
  json_t *file = NULL;
  json_object_foreach (files, path, file) {
    g_autofree char *stamp = file_stamp(path);
    if (!stamp)
      return false;
    if (g_strcmp0(stamp, json_get_text(file, "stamp")) != 0 &&
        g_strcmp0(store_file_digest(store, path, NULL), json_get_text(file, "digest")) != 0)
      return false;
  }
  g_autoptr(json_t) namesakes = namesakes_of(unit, files);
  return json_object_size(files) > 0 && json_equal(namesakes, json_object_get(inputs, "namesakes"));
}
