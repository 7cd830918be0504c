#include "compare/known_types.h"
#include "compare/run_words.h"
#include "support/files.h"

enum { FORMAT_VERSION = 2 };

const char *const goal_names[] = {"bits", "pass", "accuracy", "auto", NULL};

static GStrv copy_globs(char *const *globs) {
  return globs ? g_strdupv((char **)globs) : g_new0(char *, 1);
}

static void site_free(gpointer site) {
  g_free(((Site *)site)->file);
  g_free(site);
}

Comparator *comparator_new(Tolerance tolerance, char *const *only, char *const *ignore) {
  Comparator comparator = {.tolerance = tolerance,
                           .only = copy_globs(only),
                           .ignore = copy_globs(ignore),
                           .sites =
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, site_free),
                           .types = known_types_new(),
                           .variation = variation_new()};
  return g_memdup2(&comparator, sizeof comparator);
}

void comparator_free(Comparator *comparator) {
  if (!comparator)
    return;
  g_strfreev(comparator->only);
  g_strfreev(comparator->ignore);
  g_strfreev(comparator->run_words);
  g_hash_table_unref(comparator->sites);
  g_hash_table_unref(comparator->types);
  variation_clear(&comparator->variation);
  g_free(comparator);
}

void comparator_set_commands(Comparator *comparator, const char *one, const char *other) {
  comparator->run_words = run_words_of(one, other);
}

void comparator_set_goal(Comparator *comparator, GoalKind goal) {
  comparator->goal = goal;
}

void comparator_set_undefined(Comparator *comparator) {
  comparator->is_undefined = true;
}

GoalKind comparator_goal(const Comparator *comparator) {
  return comparator->goal;
}

void comparator_ignore(Comparator *comparator, const char *glob) {
  g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
  g_strv_builder_addv(globs, (const char **)comparator->ignore);
  g_strv_builder_add(globs, glob);
  g_strfreev(comparator->ignore);
  comparator->ignore = g_strv_builder_end(globs);
}

void comparator_list_equal(Comparator *comparator) {
  comparator->lists_equal = true;
}

/* A dataset, as in "out.h5:/x", is a part of its file, and a number, as in "log:3#2", of its line.
 */
static bool any_matches(char *const *globs, const char *name, const char *id) {
  const char *end = *globs ? strstr(id, ":/") : NULL;
  if (*globs && !end && g_str_has_prefix(id, name) && id[strlen(name)] == ':')
    end = strchr(id + strlen(name), '#');
  g_autofree char *whole = end ? g_strndup(id, (size_t)(end - id)) : NULL;
  for (; *globs; globs++)
    if (g_pattern_match_simple(*globs, name) || g_pattern_match_simple(*globs, id) ||
        (whole && g_pattern_match_simple(*globs, whole)))
      return true;
  return false;
}

bool comparator_selects(const Comparator *comparator, const char *name, const char *id) {
  return (!*comparator->only || any_matches(comparator->only, name, id)) &&
         !any_matches(comparator->ignore, name, id);
}

static bool any_names_a_part(char *const *globs) {
  for (; *globs; globs++)
    if (strpbrk(*globs, "[]:@"))
      return true;
  return false;
}

bool comparator_selects_parts(const Comparator *comparator) {
  return any_names_a_part(comparator->only) || any_names_a_part(comparator->ignore);
}

static char *site_key(json_int_t argument, const char *format) {
  g_autofree char *valid = g_utf8_make_valid(format, -1);
  return g_strdup_printf("%" JSON_INTEGER_FORMAT " %s", argument, valid);
}

/* Takes `key`. A site keeps only what all its calls agree on. */
static void add_site(Comparator *comparator, char *key, const json_t *json) {
  const Site *known = g_hash_table_lookup(comparator->sites, key);
  const char *file = json_get_text(json, "file");
  Site site = {type_from_name(json_get_text(json, "type")), NULL, json_get_int(json, "line")};
  if (known && known->type != site.type)
    site.type = BMOA_TYPE_NONE;
  if (!known || g_strcmp0(known->file, file) == 0)
    site.file = g_strdup(file);
  if (!site.file || (known && known->line != site.line))
    site.line = 0;
  g_hash_table_insert(comparator->sites, key, g_memdup2(&site, sizeof site));
}

void comparator_add_sites(Comparator *comparator, const json_t *sites) {
  size_t i;
  const json_t *site;
  json_array_foreach (sites, i, site)
    if (json_get_text(site, "format"))
      add_site(comparator, site_key(json_get_int(site, "argument"), json_get_text(site, "format")),
               site);
}

const Site *comparator_site(const Comparator *comparator, const Series *series) {
  g_autofree char *key = site_key(series->site.argument, series->format);
  return g_hash_table_lookup(comparator->sites, key);
}

static void write_site(gpointer key, gpointer data, gpointer sites) {
  const Site *site = data;
  json_object_set_new(sites, key,
                      json_pack("{ss* ss* si}", "type", type_name(site->type), "file", site->file,
                                "line", site->line));
}

bool comparator_is_of_version_1(const Comparator *comparator) {
  return comparator->is_version_1;
}

json_t *comparator_to_json(const Comparator *comparator) {
  const Tolerance *tolerance = &comparator->tolerance;
  json_t *sites = json_object();
  g_hash_table_foreach(comparator->sites, write_site, sites);
  json_t *json = json_pack(
      "{s:i,s:{s:f,s:f,s:I},s:o,s:o,s:o,s:o,s:o,s:b}", "version", FORMAT_VERSION, "tolerance",
      "absolute", MIN(tolerance->absolute, DBL_MAX), "relative", MIN(tolerance->relative, DBL_MAX),
      "ulps", (json_int_t)MIN(tolerance->ulps, G_MAXINT64), "only", json_texts(comparator->only),
      "ignore", json_texts(comparator->ignore), "sites", sites, "variation",
      variation_to_json(&comparator->variation), "types", known_types_to_json(comparator->types),
      "lists_equal", comparator->lists_equal);
  json_object_set_new(json, "goal", json_string(goal_names[comparator->goal]));
  if (comparator->is_undefined)
    json_object_set_new(json, "undefined", json_true());
  if (comparator->run_words)
    json_object_set_new(json, "run_words", json_texts(comparator->run_words));
  return json;
}

char *comparator_digest(const Comparator *comparator) {
  g_autoptr(json_t) json = comparator_to_json(comparator);
  g_autofree char *text = json_dumps(json, JSON_COMPACT);
  return digest_of_texts((char *[]){text, NULL});
}

/* NULL unless `array` is an array of strings. */
static GStrv globs_from_json(const json_t *array) {
  g_auto(GStrv) globs = g_new0(char *, json_array_size(array) + 1);
  size_t i;
  const json_t *glob;
  json_array_foreach (array, i, glob) {
    if (!json_is_string(glob))
      return NULL;
    globs[i] = g_strdup(json_string_value(glob));
  }
  return json_is_array(array) ? g_steal_pointer(&globs) : NULL;
}

Comparator *comparator_from_json(const json_t *json, GError **error) {
  int version = 0;
  json_int_t ulps = 0;
  json_t *sites = NULL;
  json_t *types = NULL;
  g_auto(GStrv) only = globs_from_json(json_object_get(json, "only"));
  g_auto(GStrv) ignore = globs_from_json(json_object_get(json, "ignore"));
  g_autoptr(Comparator) comparator = comparator_new((Tolerance){0}, only, ignore);
  Tolerance *tolerance = &comparator->tolerance;
  if (json_unpack((json_t *)json, "{s:i,s:{s:F,s:F,s:I},s:o,s:o}", "version", &version, "tolerance",
                  "absolute", &tolerance->absolute, "relative", &tolerance->relative, "ulps", &ulps,
                  "sites", &sites, "types", &types) != 0 ||
      version < 1 || version > FORMAT_VERSION || ulps < 0 || !only || !ignore ||
      (version > 1 &&
       !variation_from_json(&comparator->variation, json_object_get(json, "variation")))) {
    fail(error, "the stored comparison rules are damaged, or newer than version %d",
         FORMAT_VERSION);
    return NULL;
  }
  tolerance->ulps = (guint64)ulps;
  comparator->lists_equal = json_is_true(json_object_get(json, "lists_equal"));
  comparator->is_undefined = json_is_true(json_object_get(json, "undefined"));
  comparator->run_words = globs_from_json(json_object_get(json, "run_words"));
  for (GoalKind goal = 0; goal < GOAL_AUTO; goal++)
    if (g_strcmp0(json_get_text(json, "goal"), goal_names[goal]) == 0)
      comparator->goal = goal;
  comparator->is_version_1 = version == 1;
  variation_from_version_1(&comparator->variation, json_object_get(json, "unstable"));
  known_types_from_json(comparator->types, types);
  const char *key;
  const json_t *site;
  json_object_foreach (sites, key, site)
    add_site(comparator, g_strdup(key), site);
  return g_steal_pointer(&comparator);
}
