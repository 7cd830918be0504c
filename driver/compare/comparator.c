#include "compare/comparator.h"

enum { FORMAT_VERSION = 1 };

static GStrv copy_globs(char *const *globs) {
  return globs ? g_strdupv((char **)globs) : g_new0(char *, 1);
}

Comparator *comparator_new(Tolerance tolerance, char *const *only, char *const *ignore) {
  Comparator *comparator = g_new(Comparator, 1);
  *comparator = (Comparator){tolerance,     copy_globs(only), copy_globs(ignore),
                             json_object(), json_object(),    json_object(),
                             false};
  return comparator;
}

void comparator_free(Comparator *comparator) {
  if (!comparator)
    return;
  g_strfreev(comparator->only);
  g_strfreev(comparator->ignore);
  json_decref(comparator->sites);
  json_decref(comparator->unstable);
  json_decref(comparator->types);
  g_free(comparator);
}

void comparator_list_equal(Comparator *comparator) {
  comparator->lists_equal = true;
}

static bool any_matches(char *const *globs, const char *name, const char *id) {
  for (; *globs; globs++)
    if (g_pattern_match_simple(*globs, name) || g_pattern_match_simple(*globs, id))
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

void comparator_add_sites(Comparator *comparator, const json_t *sites) {
  static const char *const fields[] = {"type", "file", "line"};
  size_t i;
  const json_t *site;
  json_array_foreach (sites, i, site) {
    const char *format = json_get_text(site, "format");
    if (!format)
      continue;
    g_autofree char *key = site_key(json_integer_value(json_object_get(site, "argument")), format);
    json_t *known = json_object_get(comparator->sites, key);
    json_t *agreed = json_object();
    for (size_t f = 0; f < G_N_ELEMENTS(fields); f++) {
      const json_t *value = json_object_get(site, fields[f]);
      if (value && (!known || json_equal(value, json_object_get(known, fields[f]))))
        json_object_set_new(agreed, fields[f], json_deep_copy(value));
    }
    if (!json_object_get(agreed, "file"))
      json_object_del(agreed, "line");
    json_object_set_new(comparator->sites, key, agreed);
  }
}

const json_t *comparator_site(const Comparator *comparator, const Series *series) {
  g_autofree char *key = site_key(series->site.argument, series->format);
  return json_object_get(comparator->sites, key);
}

json_t *comparator_to_json(const Comparator *comparator) {
  const Tolerance *tolerance = &comparator->tolerance;
  return json_pack(
      "{s:i,s:{s:f,s:f,s:I},s:o,s:o,s:o,s:o,s:o,s:b}", "version", FORMAT_VERSION, "tolerance",
      "absolute", MIN(tolerance->absolute, DBL_MAX), "relative", MIN(tolerance->relative, DBL_MAX),
      "ulps", (json_int_t)MIN(tolerance->ulps, G_MAXINT64), "only", json_texts(comparator->only),
      "ignore", json_texts(comparator->ignore), "sites", json_deep_copy(comparator->sites),
      "unstable", json_deep_copy(comparator->unstable), "types", json_deep_copy(comparator->types),
      "lists_equal", comparator->lists_equal);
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
  Tolerance tolerance;
  json_int_t ulps = 0;
  g_auto(GStrv) only = globs_from_json(json_object_get(json, "only"));
  g_auto(GStrv) ignore = globs_from_json(json_object_get(json, "ignore"));
  const json_t *sites = json_object_get(json, "sites");
  const json_t *unstable = json_object_get(json, "unstable");
  const json_t *types = json_object_get(json, "types");
  if (json_unpack((json_t *)json, "{s:i,s:{s:F,s:F,s:I}}", "version", &version, "tolerance",
                  "absolute", &tolerance.absolute, "relative", &tolerance.relative, "ulps",
                  &ulps) != 0 ||
      version != FORMAT_VERSION || ulps < 0 || !only || !ignore || !json_is_object(sites) ||
      !json_is_object(unstable) || !json_is_object(types)) {
    fail(error, "the stored comparison rules are damaged, or not of version %d", FORMAT_VERSION);
    return NULL;
  }
  tolerance.ulps = (guint64)ulps;
  Comparator *comparator = g_new(Comparator, 1);
  *comparator = (Comparator){tolerance,
                             g_steal_pointer(&only),
                             g_steal_pointer(&ignore),
                             json_deep_copy(sites),
                             json_deep_copy(unstable),
                             json_deep_copy(types),
                             json_is_true(json_object_get(json, "lists_equal"))};
  return comparator;
}
