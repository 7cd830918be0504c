#include "compare/non_finite.h"

#include "abi/trap.h"
#include "compare/changes.h"
#include "compare/observed.h"

typedef struct {
  const char *id;
  OutputState state;
} Search;

static OutputClass class_of_value(Value value) {
  if (!value.type)
    return OUTPUT_MISSING;
  if (value_is_finite(value))
    return OUTPUT_FINITE;
  return value_class(value) == BMOA_NAN ? OUTPUT_NAN : OUTPUT_INFINITE;
}

static guint32 tag_of(Value value) {
  guint64 bits = value.type == BMOA_TYPE_DOUBLE ? value.low >> BMOA_TAG_SHIFT_IN_DOUBLE : value.low;
  bool has_room = value.type == BMOA_TYPE_DOUBLE || value.type == BMOA_TYPE_FLOAT;
  return has_room && class_of_value(value) == OUTPUT_NAN ? bits & ((1U << BMOA_TAG_BITS) - 1) : 0;
}

static bool continue_unless_found(const Change *change, void *context) {
  Search *search = context;
  g_autofree char *id = change->kind == CHANGE_VALUE ? change_id(change) : NULL;
  if (g_strcmp0(id, search->id) != 0)
    return true;
  search->state =
      (OutputState){{class_of_value(change->values[0]), class_of_value(change->values[1])},
                    tag_of(change->values[1])};
  return false;
}

OutputState non_finite_state(const Comparator *comparator, const Observation *first,
                             const Observation *second, const char *id) {
  g_autoptr(Alignment) alignment = alignment_new(first, second);
  Search search = {id, .state = {.kinds = {OUTPUT_MISSING, OUTPUT_MISSING}}};
  walk_changes(&(Walk){comparator, alignment, .visit = continue_unless_found, .context = &search,
                       .visits_equal = true});
  observation_release_pages(first);
  observation_release_pages(second);
  return search.state;
}

static void site_clear(gpointer site) {
  g_strfreev(((TrapSite *)site)->frames);
}

static GStrv lines_of_trap(const Observation *run) {
  g_autofree char *path = g_build_filename(run->directory, "values", BMOA_TRAP_SITES, NULL);
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  return g_strsplit(text ? text : "", "\n", -1);
}

bool non_finite_gave_up(const Observation *run) {
  g_auto(GStrv) lines = lines_of_trap(run);
  return g_strv_contains((const char *const *)lines, BMOA_TRAP_GAVE_UP);
}

GArray *non_finite_sites(const Observation *run) {
  GArray *sites = g_array_new(FALSE, FALSE, sizeof(TrapSite));
  g_array_set_clear_func(sites, site_clear);
  g_auto(GStrv) lines = lines_of_trap(run);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (char **line = lines; *line; line++) {
    char *rest = NULL;
    guint32 tag = (guint32)g_ascii_strtoull(*line, &rest, 10);
    if (tag && *rest == '\t' && g_hash_table_add(seen, GUINT_TO_POINTER(tag)))
      g_array_append_vals(sites, &(TrapSite){tag, g_strsplit(rest + 1, "\t", -1)}, 1);
  }
  return sites;
}
