#include "matrix/references.h"

#include "abi/abi.h"
#include "variants/edit.h"
#include "variants/shadow.h"

enum { SHADOW_PATIENCE = 10 };

static ReferenceKind kind_of_step(guint step) {
  return step ? REFERENCE_MPFR : REFERENCE_WIDE;
}

static int bits_of_step(guint step) {
  return step ? FIRST_MPFR_BITS << (step - 1) : WIDE_BITS;
}

bool references_can_climb(const References *references) {
  guint steps = references->ladder->len;
  return steps && bits_of_step(steps) <= LAST_MPFR_BITS &&
         ((const Trial *)references->ladder->pdata[steps - 1])->status.end != RUN_TIMED_OUT;
}

/* A shadow run that fails is kept: the records then say why their outcome is unknown. */
bool references_climb(References *references, const Bench *bench, const Case *which,
                      GError **error) {
  guint step = references->ladder->len;
  const char *kind = reference_kind_names[kind_of_step(step)];
  Blueprint blueprint = {bench->shadow_compiler, json_get_text(which->kernel, "source"),
                         .kernel = which->kernel};
  const Build *build = bench_build(bench, &blueprint);
  const Object *objects[UNIT_COUNT] = {NULL};
  for (guint i = 0; i < UNIT_COUNT; i++) {
    objects[i] = edit_shadow(
        &(Workpiece){.store = bench->results->store, .unit = build->units->pdata[i]}, kind, error);
    if (!objects[i])
      return false;
  }
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (!shadow_add_link_flags(kind, json_get_text(bench->design->target, "processor"), builder,
                             error))
    return false;
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  g_autofree char *setting = case_setting(which);
  g_autofree char *precision = g_strdup_printf(BMOA_ENV_PRECISION "=%d", bits_of_step(step));
  TrialRequest request = {.objects = objects,
                          .link = &(LinkEdit){.flags = flags},
                          .patient = true,
                          .environment = (char *[]){setting, precision, NULL},
                          .timeout = SHADOW_PATIENCE * bench->engine->timeout};
  Trial *trial = engine_try_other(bench->engine, build, &request, error);
  if (trial)
    g_ptr_array_add(references->ladder, trial);
  return trial != NULL;
}

bool references_start(References *references, const Bench *bench, const Case *which,
                      GError **error) {
  references->ladder = g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref);
  Blueprint stable = {bench->design->compilers->pdata[0], json_get_text(which->kernel, "stable"),
                      .kernel = which->kernel};
  if (stable.source) {
    g_autofree char *setting = case_setting(which);
    references->stable =
        bench_try(bench, &stable, (TrialRequest){.environment = (char *[]){setting, NULL}}, error);
    if (!references->stable) {
      g_prefix_error(error, "the stable reference: ");
      return false;
    }
  }
  while (bench->shadow_compiler && !references_have(references, REFERENCE_MPFR))
    if (!references_climb(references, bench, which, error))
      return false;
  return true;
}

void references_clear(References *references) {
  g_clear_pointer(&references->stable, trial_unref);
  g_clear_pointer(&references->ladder, g_ptr_array_unref);
}

bool references_have(const References *references, ReferenceKind kind) {
  if (kind == REFERENCE_STABLE)
    return references->stable != NULL;
  return references->ladder->len > (kind == REFERENCE_MPFR ? 1 : 0);
}

void references_use(const References *references, ReferenceKind kind, Ledger *ledger) {
  ledger_forget_references(ledger);
  if (kind == REFERENCE_STABLE) {
    ledger_add_reference(ledger, kind, 0, references->stable);
    return;
  }
  guint steps = kind == REFERENCE_WIDE ? 1 : references->ladder->len;
  for (guint step = 0; step < steps; step++)
    ledger_add_reference(ledger, kind_of_step(step), bits_of_step(step),
                         references->ladder->pdata[step]);
}
