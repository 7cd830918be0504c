#include "reference/runs.h"

#include "abi/blame.h"
#include "compare/checks.h"
#include "support/parallel.h"
#include "switches/switches.h"
#include "variants/shadow.h"

#include <math.h>
#include <sys/utsname.h>

/* A reference that takes this much more processor time than the base run is taken not to end. */
static const double slack_seconds = 5, wide_factor = 300, mpfr_factor = 2000;
/* The same for a run with a decision turned, against the run without. */
static const double turn_slack_seconds = 1, turn_factor = 4;
/* A run that used less than this share of a core was waiting for something else than a core. */
static const double waiting_share = 0.01;

static const Engine *engine_of(const LadderRequest *request, const LadderSide *side) {
  return side->engine ? side->engine : request->engine;
}

const Build *ladder_build_of(const LadderRequest *request, const LadderSide *side) {
  if (side->build)
    return side->build;
  return request->build ? request->build : engine_of(request, side)->build;
}

bool ladder_side_takes_plugin(const LadderRequest *request, const LadderSide *side) {
  for (guint i = 0; side->pieces && i < ladder_build_of(request, side)->units->len; i++)
    if (!compiler_takes_plugin(side->pieces[i].unit->compiler, NULL))
      return false;
  return side->pieces != NULL;
}

static char *processor_of(const LadderSide *side) {
  return compiler_target_processor(side->pieces->unit->compiler, side->pieces->unit->flags);
}

bool ladder_side_has_runtime(const LadderSide *side, GError **error) {
  g_autofree char *processor = processor_of(side);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  return shadow_add_link_flags(reference_kind_names[REFERENCE_WIDE], processor, flags, NULL) ||
         fail(error, "this installation computes no references for %s programs", processor);
}

int ladder_side_fitness(const LadderRequest *request, const LadderSide *side) {
  if (!side->pieces || !ladder_side_has_runtime(side, NULL))
    return 0;
  struct utsname system;
  uname(&system);
  g_autofree char *processor = processor_of(side);
  return 1 + g_str_equal(processor, system.machine) + 2 * ladder_side_takes_plugin(request, side);
}

const LadderSide *ladder_side_to_shadow(const LadderRequest *request) {
  return ladder_side_fitness(request, &request->baseline) >
                 ladder_side_fitness(request, &request->candidate)
             ? &request->baseline
             : &request->candidate;
}

static double seconds_allowed(const LadderRequest *request, const LadderSide *side,
                              const Reference *reference) {
  double factor = reference->kind == REFERENCE_MPFR
                      ? mpfr_factor * fmax(1, (double)reference->bits / FIRST_MPFR_BITS)
                      : wide_factor;
  const RunStatus *base = &(side->run ? side->run : request->pairs->base)->status;
  return slack_seconds + factor * (request->launched ? base->seconds : base->cpu_seconds);
}

/* Time limits go by the clock, so a run that a busy machine cut short gets a longer one. */
static Trial *try_within(const Engine *engine, const Build *build, TrialRequest wanted,
                         double allowed, GError **error) {
  wanted.patient = true;
  for (wanted.timeout = allowed + engine->timeout;;) {
    g_autoptr(Trial) trial = build != engine->build
                                 ? engine_try_other(engine, build, &wanted, error)
                                 : engine_try(engine, &wanted, error);
    if (!trial || trial->status.end != RUN_TIMED_OUT || trial->status.flooded)
      return g_steal_pointer(&trial);
    double used = trial->status.cpu_seconds;
    if (used >= allowed || used < waiting_share * wanted.timeout)
      return g_steal_pointer(&trial);
    wanted.timeout *= 2 * allowed / used;
  }
}

static const Object *compile_strictly(const Workpiece *piece, GError **error) {
  return switches_for(piece->unit->compiler)->strict(piece, error);
}

typedef struct {
  const Workpiece *pieces;
  const char *shadow; /* or NULL */
  bool runs_here;
  const Object **objects;
} Compilation;

static bool compile_unit(unsigned index, void *data, GError **error) {
  const Compilation *job = data;
  const Workpiece *piece = &job->pieces[index];
  job->objects[index] = job->shadow ? edit_shadow(piece, job->shadow, job->runs_here, error)
                                    : compile_strictly(piece, error);
  return job->objects[index] != NULL;
}

static const Object **compile_all(const LadderRequest *request, const LadderSide *side,
                                  const char *shadow, GError **error) {
  guint count = ladder_build_of(request, side)->units->len;
  g_autofree const Object **objects = g_new0(const Object *, count);
  Compilation job = {side->pieces, shadow, !request->launched, objects};
  return parallel_for(count, compile_unit, &job, error) ? g_steal_pointer(&objects) : NULL;
}

static const char *shadow_of(ReferenceKind kind) {
  return kind == REFERENCE_STABLE ? NULL : reference_kind_names[kind];
}

const Object **reference_compile(const LadderRequest *request, const LadderSide *side,
                                 ReferenceKind kind, GError **error) {
  return compile_all(request, side, shadow_of(kind), error);
}

const Object **reference_compile_blame(const LadderRequest *request, const LadderSide *side,
                                       GError **error) {
  return compile_all(request, side, "blame", error);
}

static GStrv environment_of(const LadderRequest *request, const Reference *reference,
                            unsigned operations) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (request->environment)
    g_strv_builder_addv(builder, (const char **)request->environment);
  g_autofree char *bits = g_strdup_printf(BMOA_ENV_PRECISION "=%d", reference->bits);
  g_autofree char *check =
      g_strconcat(BMOA_ENV_CHECK "=",
                  reference->check >= CHECK_LOST_DOWN ? check_names[reference->check] : "", NULL);
  g_autofree char *limit = g_strdup_printf(BMOA_ENV_OPERATIONS "=%u", operations);
  g_strv_builder_add_many(builder, bits, check, limit, NULL);
  return g_strv_builder_end(builder);
}

static Trial *link_and_run(const LadderRequest *request, const LadderSide *side, ReferenceKind kind,
                           TrialRequest wanted, double seconds, GError **error) {
  g_autofree char *processor = processor_of(side);
  LinkEdit link = side->link ? *side->link : (LinkEdit){0};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (link.flags)
    g_strv_builder_addv(builder, (const char **)link.flags);
  if (shadow_of(kind) && !shadow_add_link_flags(shadow_of(kind), processor, builder, error))
    return NULL;
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  link.flags = flags;
  link.off = BMOA_ALL_MECHANISMS;
  wanted.link = &link;
  return try_within(engine_of(request, side), ladder_build_of(request, side), wanted, seconds,
                    error);
}

Trial *reference_run(const LadderRequest *request, const LadderSide *side,
                     const Object *const *objects, const Reference *reference, unsigned operations,
                     GError **error) {
  g_auto(GStrv) environment = environment_of(request, reference, operations);
  return link_and_run(request, side, reference->kind,
                      (TrialRequest){.objects = objects, .environment = environment},
                      seconds_allowed(request, side, reference), error);
}

Trial *reference_run_blame(const LadderRequest *request, const LadderSide *side,
                           const Object *const *objects, const char *turns, Check check,
                           const Trial *unturned, GError **error) {
  g_auto(GStrv) environment = g_environ_setenv(
      environment_of(request, &(Reference){REFERENCE_WIDE, .bits = WIDE_BITS, .check = check}, 0),
      BMOA_ENV_BLAME, turns, TRUE);
  double seconds = seconds_allowed(request, side, &(Reference){.kind = REFERENCE_MPFR});
  if (unturned)
    seconds = turn_slack_seconds + turn_factor * (request->launched ? unturned->status.seconds
                                                                    : unturned->status.cpu_seconds);
  return link_and_run(request, side, REFERENCE_WIDE,
                      (TrialRequest){.objects = objects, .environment = environment}, seconds,
                      error);
}

/* The alternative program is built strictly, and stands where the user's own does. */
Trial *reference_run_stable(const LadderRequest *request, Build **build, GError **error) {
  g_auto(GStrv) call = NULL;
  const Engine *engine = request->engine;
  if (!g_shell_parse_argv(request->stable, NULL, &call, error))
    return NULL;
  *build = build_from_compiler_call(call, engine->build->root, error);
  if (!*build)
    return NULL;
  const Product *own = build_only_program(engine->build);
  Product *program = (Product *)build_only_program(*build);
  if (!own || !program) {
    fail(error, "it and the build command must each link exactly one program");
    return NULL;
  }
  g_free(program->path);
  program->path = g_strdup(own->path);

  const GPtrArray *units = (*build)->units;
  g_autofree const Object **objects = g_new0(const Object *, units->len);
  for (guint i = 0; i < units->len; i++) {
    Workpiece piece = *request->candidate.pieces;
    piece.unit = units->pdata[i];
    objects[i] = compile_strictly(&piece, error);
    if (!objects[i])
      return NULL;
  }
  return try_within(
      engine, *build,
      (TrialRequest){.objects = objects, .link = &(LinkEdit){.off = BMOA_ALL_MECHANISMS}},
      seconds_allowed(request, &request->candidate, &(Reference){.kind = REFERENCE_STABLE}), error);
}
