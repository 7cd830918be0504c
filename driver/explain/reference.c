/* Runs the references, at rising precision until the verdicts settle. */
#include "abi/abi.h"
#include "explain/plan.h"
#include "explain/sides.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "variants/shadow.h"

#include <math.h>

/* A reference that takes this much longer than the baseline is taken not to end. */
static const double slack_seconds = 5, wide_factor = 300, mpfr_factor = 2000;

typedef struct {
  Side side;
  const char *kind;
} ShadowChoice;

static bool choose_shadow(const Subject *subject, const void *data, const Object **object,
                          GError **error) {
  const ShadowChoice *choice = data;
  *object = edit_shadow(&subject->pieces[choice->side], choice->kind, error);
  return *object != NULL;
}

typedef struct {
  const Analysis *analysis;
  ShadowChoice choice;
} ShadowBuild;

static bool compile_shadow(unsigned index, void *data, GError **error) {
  const ShadowBuild *build = data;
  const Object *object = NULL;
  return choose_shadow(&build->analysis->subjects[index], &build->choice, &object, error);
}

static double time_for(const Analysis *analysis, ReferenceKind kind, int bits) {
  const Trial *baseline = analysis->trials[SIDE_BASELINE];
  double factor =
      kind == REFERENCE_WIDE ? wide_factor : mpfr_factor * fmax(1, (double)bits / FIRST_MPFR_BITS);
  return slack_seconds + analysis->engine->timeout +
         factor * analysis_work_seconds(analysis, baseline);
}

/* `ended` tells whether the run came to its end. */
static bool add_shadow(Analysis *analysis, ReferenceKind kind, int bits, bool *ended,
                       GError **error) {
  ShadowChoice choice = {.kind = reference_kind_names[kind]};
  sides_find_plugin(analysis, &choice.side);
  progress_step("computing the reference (%s, %d bits)", choice.kind, bits);
  /* Without a reference the outcomes are unknown, but the attribution is still worth having. */
  *ended = false;
  if (analysis->reference_error ||
      !parallel_for(analysis->subject_count, compile_shadow, &(ShadowBuild){analysis, choice},
                    &analysis->reference_error)) {
    ledger_forget_references(analysis->ledger);
    return true;
  }
  const Unit *unit = analysis->subjects[0].pieces[choice.side].unit;
  g_autofree char *processor = compiler_target_processor(unit->compiler, unit->flags);
  LinkEdit link = choice.side == SIDE_BASELINE ? analysis->baseline_link : (LinkEdit){0};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (link.flags)
    g_strv_builder_addv(builder, (const char **)link.flags);
  if (!shadow_add_link_flags(choice.kind, processor, builder, error))
    return false;
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  link.flags = flags;
  link.keep_subnormals = true;

  g_autofree char *precision = g_strdup_printf(BMOA_ENV_PRECISION "=%d", bits);
  TrialRequest request = {.link = &link,
                          .environment = (char *[]){precision, NULL},
                          .timeout = time_for(analysis, kind, bits)};
  g_autoptr(Trial) trial = try_objects(analysis, choose_shadow, &choice, request, error);
  if (!trial)
    return false;
  ledger_add_reference(analysis->ledger, kind, bits, trial);
  *ended = trial->status.end != RUN_TIMED_OUT;
  return !comparator_learn_types(analysis->comparator, trial->observation) ||
         ledger_use_comparator(analysis->ledger, analysis->comparator, error);
}

static bool is_settled(const Analysis *analysis) {
  g_autoptr(json_t) description = ledger_describe(analysis->ledger, analysis->trials[SIDE_BASELINE],
                                                  analysis->trials[SIDE_CANDIDATE]);
  return json_is_true(json_object_get(description, "settled"));
}

static bool climb(Analysis *analysis, GError **error) {
  bool ended = false;
  if (!add_shadow(analysis, REFERENCE_WIDE, WIDE_BITS, &ended, error))
    return false;
  for (int bits = FIRST_MPFR_BITS; bits <= LAST_MPFR_BITS; bits *= 2) {
    if (!add_shadow(analysis, REFERENCE_MPFR, bits, &ended, error))
      return false;
    if (!ended || is_settled(analysis))
      break;
  }
  return true;
}

/* The alternative program is built strictly, and stands where the user's own does. */
static bool add_stable(Analysis *analysis, GError **error) {
  g_auto(GStrv) call = NULL;
  const Engine *engine = analysis->engine;
  const Product *own = build_only_program(engine->build);
  if (!g_shell_parse_argv(analysis->options->stable, NULL, &call, error))
    return false;
  Build *build = build_from_compiler_call(call, engine->build->root, error);
  if (!build)
    return false;
  analysis->stable_build = build;
  Product *program = (Product *)build_only_program(build);
  if (!own || !program)
    return fail(error, "it and the build command must each link exactly one program");
  g_free(program->path);
  program->path = g_strdup(own->path);

  g_autofree const Object **objects = g_new0(const Object *, build->units->len);
  for (guint i = 0; i < build->units->len; i++) {
    Workpiece piece = {engine->store, build->units->pdata[i], analysis->options->returns};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    flags_add_strict(piece.unit->compiler, builder);
    g_auto(GStrv) strict = g_strv_builder_end(builder);
    objects[i] = edit_from_source(&piece, strict, NULL, error);
    if (!objects[i])
      return false;
  }
  TrialRequest request = {.objects = objects,
                          .link = &(LinkEdit){.keep_subnormals = true},
                          .timeout = time_for(analysis, REFERENCE_WIDE, 0)};
  g_autoptr(Trial) trial = engine_try_other(engine, build, &request, error);
  if (trial)
    ledger_add_reference(analysis->ledger, REFERENCE_STABLE, 0, trial);
  return trial != NULL;
}

bool establish_references(Analysis *analysis, GError **error) {
  const ExplainOptions *options = analysis->options;
  if (options->stable && !add_stable(analysis, error)) {
    g_prefix_error(error, "--stable: ");
    return false;
  }
  Side side = SIDE_CANDIDATE;
  bool ended = false;
  if (!sides_find_plugin(analysis, &side))
    return true;
  switch (options->reference) {
  case USE_AUTO:
    return climb(analysis, error);
  case USE_MPFR:
    return add_shadow(analysis, REFERENCE_MPFR,
                      options->reference_bits ? options->reference_bits : FIRST_MPFR_BITS, &ended,
                      error);
  case USE_WIDE:
    return add_shadow(analysis, REFERENCE_WIDE, WIDE_BITS, &ended, error);
  default:
    return true;
  }
}
