#include "repeats/marked_build.h"

#include "support/parallel.h"
#include "variants/flags.h"

static GBytes *map_file(const char *path, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  return file ? g_mapped_file_get_bytes(file) : NULL;
}

static bool has_time_of_day(Span bytes) {
  static const char shape[] = "00:00:00";
  for (size_t start = 0; start + strlen(shape) <= bytes.size; start++) {
    size_t i = 0;
    while (shape[i] && (shape[i] == ':' ? bytes.data[start + i] == ':'
                                        : g_ascii_isdigit(bytes.data[start + i])))
      i++;
    if (!shape[i])
      return true;
  }
  return false;
}

bool side_may_hold_its_time(const SideBuild *side) {
  for (guint i = 0; i < side->engine->build->units->len; i++) {
    g_autoptr(GBytes) object = map_file(side->objects[i]->path, NULL);
    if (has_time_of_day(span_of(object)))
      return true;
  }
  return false;
}

typedef struct {
  const SideBuild *side, *other;
  MarkRules rules;
  const Object **objects;
  char **sources; /* the marked ones, or NULL */
} MarkedBuild;

static const Unit *unit_of(const SideBuild *side, unsigned index) {
  return side->engine->build->units->pdata[index];
}

static const Object *compile_as(const SideBuild *side, const Unit *unit, const char *const *more,
                                GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (side->strict)
    flags_add_strict(unit->compiler, builder);
  g_strv_builder_addv(builder, (const char **)more);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  return compile_source(side->engine->store, unit, flags, error);
}

/* The sides were compiled at different times, whatever the time is now. */
static GBytes *preprocess(const MarkedBuild *build, const SideBuild *side, const Unit *unit,
                          GError **error) {
  static const char *const flags[][4] = {
      {"-E", "-D__DATE__=\"Jan  1 2001\"", "-D__TIME__=\"01:01:01\""},
      {"-E", "-D__DATE__=\"Feb  2 2002\"", "-D__TIME__=\"02:02:02\""}};
  const SideBuild *opposite = side == build->side ? build->other : build->side;
  const Object *text = compile_as(side, unit, flags[side < opposite], error);
  return text ? map_file(text->path, error) : NULL;
}

/* Fortran asks the compiler with two intrinsic functions. */
static bool mark_fortran(const MarkedBuild *build, unsigned index, GError **error) {
#define MARKED(function) "-D" function "()='" BUILD_MARK_ANY "'"
  static const char *const flags[] = {"-cpp",
                                      MARKED("compiler_options"),
                                      MARKED("compiler_version"),
                                      MARKED("COMPILER_OPTIONS"),
                                      MARKED("COMPILER_VERSION"),
                                      NULL};
  const Unit *unit = unit_of(build->side, index);
  g_autofree char *path = g_canonicalize_filename(unit->source, unit->directory);
  g_autoptr(GBytes) source = map_file(path, NULL);
  Span text = span_of(source);
  if (text.size && (memmem(text.data, text.size, "compiler_", strlen("compiler_")) ||
                    memmem(text.data, text.size, "COMPILER_", strlen("COMPILER_"))))
    build->objects[index] = compile_as(build->side, unit, flags, error);
  return build->objects[index] != NULL;
}

static bool mark_unit(unsigned index, void *data, GError **error) {
  const MarkedBuild *build = data;
  Unit unit = *unit_of(build->side, index);
  build->objects[index] = build->side->objects[index];
  if (unit.language == LANGUAGE_FORTRAN)
    return mark_fortran(build, index, error);
  const Unit *counterpart =
      build_counterpart(build->other->engine->build, build->side->engine->build, index);
  if (!counterpart)
    return true;
  g_autoptr(GBytes) own = preprocess(build, build->side, &unit, error);
  g_autoptr(GBytes) other = own ? preprocess(build, build->other, counterpart, error) : NULL;
  MarkRules rules = build->rules;
  rules.salt = hash_text(HASH_START,
                         strrchr(unit.source, '/') ? strrchr(unit.source, '/') + 1 : unit.source);
  g_autofree char *text = other ? mark_source(span_of(own), span_of(other), rules) : NULL;
  if (!text)
    return other != NULL;
  unit.source = build->sources[index] =
      store_text(build->side->engine->store, unit.language == LANGUAGE_C ? "marked.i" : "marked.ii",
                 text, error);
  build->objects[index] =
      unit.source ? compile_as(build->side, &unit, (const char *[]){NULL}, error) : NULL;
  return build->objects[index] != NULL;
}

/* A marked source that does not build shows nothing, and is no error. */
static bool pass_on(GError *failure, GError **error) {
  if (!failure || error_is(failure, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_error_copy(failure));
  return false;
}

/* Puts the marked sources into `host`, whose flags they then get. */
static Trial *run_within(const MarkedBuild *build, SideBuild host, GError **error) {
  const Build *own = build->side->engine->build;
  const GPtrArray *units = host.engine->build->units;
  g_autofree const Object **objects =
      g_memdup2((const void *)host.objects, units->len * sizeof *objects);
  for (guint i = 0, place = 0; i < own->units->len; i++) {
    if (!build->sources[i] ||
        !g_ptr_array_find((GPtrArray *)units, build_counterpart(host.engine->build, own, i),
                          &place))
      continue;
    Unit unit = *unit_of(&host, place);
    unit.source = build->sources[i];
    objects[place] = compile_as(&host, &unit, (const char *[]){NULL}, error);
    if (!objects[place])
      return NULL;
  }
  return engine_try(host.engine, &(TrialRequest){objects, host.link, .patient = true}, error);
}

/* Another compiler may refuse this one's headers. Then strict flags must do. */
static bool run_crossed(const MarkedBuild *build, Trial **crossed, GError **error) {
  g_autoptr(GError) refusal = NULL;
  *crossed = run_within(build, *build->other, &refusal);
  if (*crossed || !pass_on(refusal, error))
    return *crossed != NULL;
  SideBuild strict = *build->side;
  strict.strict = true;
  g_autoptr(GError) failure = NULL;
  *crossed = run_within(build, strict, &failure);
  return pass_on(failure, error);
}

bool marked_build_try(const SideBuild *side, const SideBuild *other, MarkRules rules,
                      MarkedRuns *runs, GError **error) {
  guint count = side->engine->build->units->len;
  g_autofree const Object **objects = g_new0(const Object *, count);
  g_autoptr(GPtrArray) sources = g_ptr_array_new_full(count, g_free);
  g_ptr_array_set_size(sources, (int)count);
  MarkedBuild build = {side, other, rules, objects, (char **)sources->pdata};
  g_autoptr(GError) failure = NULL;
  if (parallel_for(count, mark_unit, &build, &failure) &&
      memcmp((const void *)objects, (const void *)side->objects, count * sizeof *objects) != 0)
    runs->own =
        engine_try(side->engine, &(TrialRequest){objects, side->link, .patient = true}, &failure);
  return pass_on(failure, error) && (!runs->own || run_crossed(&build, &runs->crossed, error));
}

void marked_runs_clear(MarkedRuns *runs) {
  g_clear_pointer(&runs->own, trial_unref);
  g_clear_pointer(&runs->crossed, trial_unref);
}
