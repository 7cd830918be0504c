/* A doubt is a step, so that a build with nothing left to do still has it. Its directory is the
 * path of the unknown, and its digest that of the unknown unless the build ran that. Its source is
 * that of the unit concerned, if any, and its one word says what is wrong. */
#include "capture/doubts.h"

#include "capture/binary.h"
#include "capture/paths.h"
#include "capture/samples.h"
#include "support/files.h"

typedef struct {
  UnknownKind kind;
  char *path, *digest;
} Unknown;

struct Doubts {
  History *history;
  GHashTable *samples;   /* to the Step of their unit */
  GPtrArray *unsampled;  /* of Step: units with code and no samples */
  guint earlier_steps;   /* of earlier builds, whose units have yet to be read */
  GArray *unknowns;      /* of Unknown: those that hold no sample */
  GHashTable *examined;  /* the kinds and digests of all unknowns */
  GHashTable *by_digest; /* to a doubt that holds */
};

static void unknown_clear(void *data) {
  g_free(((Unknown *)data)->path);
  g_free(((Unknown *)data)->digest);
}

Doubts *doubts_new(History *history) {
  Doubts doubts = {history,
                   samples_new(),
                   g_ptr_array_new(),
                   history_steps(history)->len,
                   g_array_new(FALSE, FALSE, sizeof(Unknown)),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_hash_table_new(g_str_hash, g_str_equal)};
  g_array_set_clear_func(doubts.unknowns, unknown_clear);
  return g_memdup2(&doubts, sizeof doubts);
}

void doubts_free(Doubts *doubts) {
  g_hash_table_unref(doubts->samples);
  g_ptr_array_unref(doubts->unsampled);
  g_array_unref(doubts->unknowns);
  g_hash_table_unref(doubts->examined);
  g_hash_table_unref(doubts->by_digest);
  g_free(doubts);
}

void doubts_add_unit(Doubts *doubts, const Step *unit) {
  g_autoptr(GBytes) content = binary_read(unit->output, NULL);
  g_auto(ObjectCode) code = content ? object_code(content) : (ObjectCode){0};
  FOR_EACH (const CodeSample, sample, code.samples)
    samples_add(doubts->samples, sample, unit);
  if (code.has_code && !code.samples->len)
    g_ptr_array_add(doubts->unsampled, (void *)unit);
}

const Step *doubts_find_unit(Doubts *doubts, GBytes *content) {
  while (doubts->earlier_steps) {
    const Step *step = history_steps(doubts->history)->pdata[--doubts->earlier_steps];
    if (step->kind == STEP_UNIT && history_holds(doubts->history, step->output, step->digest))
      doubts_add_unit(doubts, step);
  }
  return samples_find(doubts->samples, content);
}

static char *source_of(const Step *unit) {
  return path_resolve(unit->source, unit->directory);
}

/* `unit` is NULL for the work of an unknown compiler. */
static bool add_doubt(Doubts *doubts, const Unknown *unknown, const Step *unit, const char *verb,
                      GError **error) {
  g_autofree char *source = unit ? source_of(unit) : NULL;
  g_autofree char *word =
      unit
          ? g_strdup_printf("%c%s %s the code of %s, but no compiler was seen to %s.",
                            ARGUMENT_TEXT, unknown->path, verb, unit->source,
                            unknown->kind == UNKNOWN_OBJECT
                                ? "make it. Link the compiler's own objects instead"
                                : "link it. Link it through the compiler, not with ld")
          : g_strdup_printf("%c%s is from a compiler that BMOA does not know, and keeps its flags "
                            "in every variant. Compile it with clang, flang or gcc, or beforehand.",
                            ARGUMENT_TEXT, unknown->path);
  return history_add(doubts->history,
                     &(Step){.kind = STEP_DOUBT,
                             .digest = unknown->kind == UNKNOWN_GENERATOR ? NULL : unknown->digest,
                             .directory = unknown->path,
                             .source = source,
                             .words = (const char *[]){word, NULL}},
                     error);
}

bool doubts_add_unknown(Doubts *doubts, UnknownKind kind, const char *path, GBytes *content,
                        GError **error) {
  g_autofree char *digest = digest_of_bytes(content);
  g_auto(ObjectCode) code = object_code(content);
  if (!code.has_code || !g_hash_table_add(doubts->examined, g_strdup_printf("%d%s", kind, digest)))
    return true;
  const Step *unit = doubts_find_unit(doubts, content);
  if (unit || code.is_signed)
    return add_doubt(doubts, &(Unknown){kind, (char *)path, digest}, unit, "holds", error);
  g_array_append_vals(doubts->unknowns, &(Unknown){kind, g_strdup(path), g_strdup(digest)}, 1);
  return true;
}

/* The sources of the units among `current`, or without that, of those that this build compiled. */
static GHashTable *sources_of_units(const Doubts *doubts, GHashTable *current) {
  GHashTable *sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const GPtrArray *steps = history_steps(doubts->history);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    if (step->kind == STEP_UNIT && (current ? g_hash_table_contains(current, step) : step->fresh))
      g_hash_table_add(sources, source_of(step));
  }
  return sources;
}

/* A source that is compiled twice, as for a static and a shared library, is accounted for by one.
 */
static const Step *find_stray_unit(const Doubts *doubts, GHashTable *current) {
  g_autoptr(GHashTable) linked = sources_of_units(doubts, current);
  for (guint i = 0; i < doubts->unsampled->len; i++) {
    g_autofree char *source = source_of(doubts->unsampled->pdata[i]);
    if (!g_hash_table_contains(linked, source))
      return doubts->unsampled->pdata[i];
  }
  return NULL;
}

/* A build that has made the unit or the generator anew would have raised the doubt again. */
static bool still_holds(const Doubts *doubts, const Step *doubt) {
  if (doubt->fresh)
    return true;
  if (*doubt->digest) {
    const Step *maker = history_maker(doubts->history, doubt->digest, doubt->directory);
    return maker ? maker->kind == STEP_READY_MADE
                 : history_holds(doubts->history, doubt->directory, doubt->digest);
  }
  g_autoptr(GHashTable) compiled = sources_of_units(doubts, NULL);
  const Step *link = history_latest(doubts->history, doubt->directory);
  return !g_hash_table_contains(compiled, doubt->source) &&
         !(link && step_is_program(link) && link->fresh) &&
         g_file_test(doubt->source, G_FILE_TEST_EXISTS);
}

bool doubts_settle(Doubts *doubts, GHashTable *current, GError **error) {
  const Step *stray = doubts->unknowns->len ? find_stray_unit(doubts, current) : NULL;
  FOR_EACH (const Unknown, unknown, stray ? doubts->unknowns : NULL)
    if (!add_doubt(doubts, unknown, stray, "may hold", error))
      return false;
  const GPtrArray *steps = history_steps(doubts->history);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    if (step->kind != STEP_DOUBT || history_step(doubts->history, step->id) != step ||
        !still_holds(doubts, step))
      continue;
    g_hash_table_add(current, (void *)step);
    g_hash_table_insert(doubts->by_digest, (char *)step->digest, (void *)step);
  }
  return true;
}

const char *doubt_of_file(const Doubts *doubts, const char *digest) {
  const Step *doubt = digest && *digest ? g_hash_table_lookup(doubts->by_digest, digest) : NULL;
  return doubt ? *doubt->words + 1 : NULL;
}

const char *doubt_of_generators(const Doubts *doubts) {
  const Step *doubt = g_hash_table_lookup(doubts->by_digest, "");
  return doubt ? *doubt->words + 1 : NULL;
}
