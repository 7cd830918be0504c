#include "explain/suspects.h"

#include "support/progress.h"

/* What a side takes its suspects from: its strict build, or else the baseline. */
static const Side *donor_of(const Contrast *contrast, SideIndex index) {
  return contrast->strict[index] ? contrast->strict[index] : contrast->sides[BASELINE];
}

bool *units_that_differ(const Contrast *contrast) {
  unsigned units = side_unit_count(contrast->sides[CANDIDATE]);
  bool *differ = g_new0(bool, units + 1);
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    const Side *side = contrast->sides[index];
    const Side *donor = donor_of(contrast, index);
    for (unsigned i = 0; i < units; i++)
      differ[i] |= strcmp(side->objects[i]->digest, donor->objects[i]->digest) != 0;
    differ[units] |= donor->engine != side->engine || donor->link.off != side->link.off;
  }
  return differ;
}

/* `donated` is as Suspects.needed. */
static Trial *mix_side(const Contrast *contrast, SideIndex index, const bool *donated,
                       GError **error) {
  const Side *own = contrast->sides[index];
  const Side *donor = donor_of(contrast, index);
  if (donor == own)
    return trial_ref(contrast->runs[index]);
  unsigned units = side_unit_count(own);
  g_autofree const Object **objects = g_new(const Object *, units);
  for (unsigned i = 0; i < units; i++)
    objects[i] = (donated[i] ? donor : own)->objects[i];
  const Side *linker = donated[units] ? donor : own;
  return engine_try(linker->engine, &(TrialRequest){.objects = objects, .link = &linker->link},
                    error);
}

static Pair *try_mix(const Contrast *contrast, const bool *donated, GError **error) {
  Trial *base = mix_side(contrast, BASELINE, donated, error);
  return pair_new(contrast, base, base ? mix_side(contrast, CANDIDATE, donated, error) : NULL);
}

typedef struct {
  const Contrast *contrast;
  GArray *places; /* for each switch of the search, its index in Suspects.needed */
} Mixing;

static Pair *try_chosen(const Mixing *mixing, const bool *chosen, GError **error) {
  unsigned units = side_unit_count(mixing->contrast->sides[CANDIDATE]);
  g_autofree bool *donated = g_new0(bool, units + 1);
  for (guint i = 0; i < mixing->places->len; i++)
    donated[g_array_index(mixing->places, unsigned, i)] = chosen[i];
  return try_mix(mixing->contrast, donated, error);
}

static bool probe(const bool *chosen, double *effect, void *data, GError **error) {
  g_autoptr(Pair) pair = try_chosen(data, chosen, error);
  *effect = pair ? pair->effect : 0;
  return pair != NULL;
}

static bool compare(const bool *first, const bool *second, bool *differ, void *data,
                    GError **error) {
  g_autoptr(Pair) one = try_chosen(data, first, error);
  g_autoptr(Pair) other = one ? try_chosen(data, second, error) : NULL;
  *differ = other && contrast_runs_differ(((const Mixing *)data)->contrast, one->runs[CANDIDATE],
                                          other->runs[CANDIDATE]);
  return other != NULL;
}

static bool computes(const Facts *facts) {
  FOR_EACH (const FunctionFacts, function, facts ? facts->functions : NULL)
    if (function->operations)
      return true;
  return !facts;
}

/* Units without floating-point operations come first and together, to be cleared in one step. */
static GArray *places_that_differ(const Contrast *contrast) {
  unsigned units = side_unit_count(contrast->sides[CANDIDATE]);
  g_autofree bool *differ = units_that_differ(contrast);
  GArray *places = g_array_new(FALSE, FALSE, sizeof(unsigned));
  if (differ[units])
    g_array_append_val(places, units);
  for (int with_operations = 0; with_operations <= 1; with_operations++)
    for (unsigned i = 0; i < units; i++)
      if (differ[i] && computes(contrast->facts[i]) == with_operations)
        g_array_append_val(places, i);
  return places;
}

/* Mostly it is neither the link nor a unit without floating-point operations. */
static bool *places_that_compute(const Contrast *contrast, const GArray *places) {
  bool *likely = g_new0(bool, places->len + 1);
  for (guint i = 0; i < places->len; i++) {
    unsigned place = g_array_index(places, unsigned, i);
    likely[i] =
        place < side_unit_count(contrast->sides[CANDIDATE]) && computes(contrast->facts[place]);
  }
  return likely;
}

static Search *search_places(const Contrast *contrast, GArray *places, gint64 deadline,
                             GError **error) {
  Mixing mixing = {contrast, places};
  g_autofree bool *likely =
      contrast_stops_early(contrast)
          ? search_guess(places->len, probe, compare, &mixing, deadline, error)
          : places_that_compute(contrast, places);
  g_autoptr(Search) search = search_new(places->len, likely, SEARCH_QUICK);
  return likely && search_run(search, probe, &mixing, deadline, error) ? g_steal_pointer(&search)
                                                                       : NULL;
}

Suspects *suspects_find(const Contrast *contrast, gint64 deadline, GError **error) {
  progress_step("finding the files");
  unsigned units = side_unit_count(contrast->sides[CANDIDATE]);
  g_autoptr(Suspects) suspects = g_new(Suspects, 1);
  *suspects = (Suspects){units, g_new0(bool, units + 1), g_new0(bool, units + 1), NULL};
  g_autoptr(GArray) places = places_that_differ(contrast);
  g_autoptr(GError) problem = NULL;
  g_autoptr(Search) search = search_places(contrast, places, deadline, &problem);
  if (!search) {
    /* Two compilers' objects may not link together, with LTO or OpenMP for instance. */
    if (!error_is(problem, ERROR_TOOL)) {
      g_propagate_error(error, g_steal_pointer(&problem));
      return NULL;
    }
    suspects->unmixable = g_strdup(problem->message);
    return g_steal_pointer(&suspects);
  }
  for (guint i = 0; i < places->len; i++) {
    unsigned place = g_array_index(places, unsigned, i);
    suspects->needed[place] = search_state(search, i) != SWITCH_DROPPED;
    suspects->undecided[place] = search_state(search, i) == SWITCH_UNDECIDED;
    if (place < units && search_state(search, i) == SWITCH_NEEDED)
      progress_finding("file %s", contrast_short_path(contrast, contrast_source(contrast, place)));
  }
  return g_steal_pointer(&suspects);
}

void suspects_free(Suspects *suspects) {
  g_free(suspects->needed);
  g_free(suspects->undecided);
  g_free(suspects->unmixable);
  g_free(suspects);
}

/* All suspects donated but `unit`. */
static Pair *pair_of_file(const Contrast *contrast, const Suspects *suspects, unsigned unit,
                          GError **error) {
  g_autofree bool *others = g_memdup2(suspects->needed, suspects->unit_count + 1);
  others[unit] = false;
  return try_mix(contrast, others, error);
}

static void file_clear(gpointer file) {
  pair_unref(((FileCulprit *)file)->pair);
}

GArray *suspects_files(const Contrast *contrast, const Suspects *suspects, GError **error) {
  g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(FileCulprit));
  g_array_set_clear_func(files, file_clear);
  for (unsigned i = 0; i < suspects->unit_count; i++) {
    if (!suspects->needed[i] || suspects->undecided[i])
      continue;
    g_autoptr(Pair) pair = pair_of_file(contrast, suspects, i, error);
    if (!pair)
      return NULL;
    if (pair->effect > 0)
      g_array_append_vals(files, &(FileCulprit){i, g_steal_pointer(&pair)}, 1);
  }
  return g_steal_pointer(&files);
}
