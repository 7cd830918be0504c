#include "matrix/case.h"

#include "matrix/assembly.h"
#include "matrix/label.h"
#include "matrix/references.h"
#include "records/ledger.h"
#include "support/parallel.h"
#include "support/process.h"

/* One configuration of one compiler, on the case. */
typedef struct Instance Instance;
struct Instance {
  Blueprint blueprint;
  const char *compiler, *configuration;
  const Instance *strict, *pair; /* of the same compiler */
  Trial *runs[RUNS_OF_AN_INSTANCE];
  json_t *assembly; /* borrowed */
  json_t *ablation; /* its record, borrowed; or NULL */
};

typedef struct {
  const Bench *bench;
  const Case *which;
  unsigned count, configurations;
  Instance *instances; /* compiler by compiler */
  References *references[REFERENCE_KIND_COUNT];
  Comparator *comparator;
  Ledger *ledger;
} Survey;

static void survey_clear(Survey *survey) {
  for (unsigned i = 0; i < survey->count; i++)
    for (unsigned repeat = 0; repeat < RUNS_OF_AN_INSTANCE; repeat++)
      g_clear_pointer(&survey->instances[i].runs[repeat], trial_unref);
  g_free(survey->instances);
  for (unsigned kind = 0; kind < REFERENCE_KIND_COUNT; kind++)
    g_clear_pointer(&survey->references[kind], references_free);
  ledger_free(survey->ledger);
  comparator_free(survey->comparator);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static bool run_instance(unsigned index, void *data, GError **error) {
  const Survey *survey = data;
  const Design *design = survey->bench->design;
  Instance *instance = &survey->instances[index];
  instance->blueprint = blueprint_of_instance(design, survey->which->kernel, index);
  instance->compiler = design->compiler_names[index / survey->configurations];
  instance->configuration = json_get_text(instance->blueprint.configuration, "name");
  instance->strict = instance - index % survey->configurations;
  instance->pair =
      instance->strict +
      design_configuration(design, json_get_text(instance->blueprint.configuration, "pair"));

  /* The engine would let one run stand for all instances whose programs are equal. */
  g_autofree char *own =
      g_strconcat("BMOA_INSTANCE=", instance->compiler, " ", instance->configuration, NULL);
  g_autofree char *setting = case_setting(survey->which);
  for (unsigned repeat = 0; repeat < RUNS_OF_AN_INSTANCE; repeat++) {
    TrialRequest request = {.repeat = repeat, .environment = (char *[]){setting, own, NULL}};
    instance->runs[repeat] = bench_try(survey->bench, &instance->blueprint, request, error);
    if (!instance->runs[repeat]) {
      g_prefix_error(error, "configuration %s of %s: ", instance->configuration,
                     instance->compiler);
      return false;
    }
  }
  instance->assembly = assembly_of(survey->bench, instance->runs[0]->objects->pdata[UNIT_SOURCE],
                                   instance->runs[0]->linked, error);
  return instance->assembly != NULL;
}

static json_t *with_keys(const Survey *survey, const Instance *instance, json_t *record) {
  if (record) {
    record_set_context(record, "compiler", json_text(instance->compiler));
    record_set_context(record, "configuration", json_string(instance->configuration));
    case_set_keys(survey->which, record);
  }
  return record;
}

static json_t *add_comparison(const Survey *survey, const char *baseline, const char *subject,
                              const Instance *base, const Instance *changed, GError **error) {
  Claim claim = {.baseline = baseline,
                 .subject = subject,
                 .mechanism = "unknown",
                 .base = base->runs[0],
                 .changed = changed->runs[0]};
  return with_keys(survey, changed, ledger_add(survey->ledger, &claim, error));
}

static Comparator *comparator_of(const Case *which) {
  g_autofree char *output = case_output(which);
  Comparator *comparator = comparator_new((Tolerance){0}, (char *[]){output, NULL}, NULL);
  comparator_list_equal(comparator);
  return comparator;
}

static bool record_repeats(const Survey *survey, const Instance *instance, bool *varies,
                           GError **error) {
  g_autoptr(Comparator) scout = comparator_of(survey->which);
  g_autoptr(json_t) unstable = json_array();
  for (unsigned repeat = 1; repeat < RUNS_OF_AN_INSTANCE; repeat++) {
    g_autoptr(json_t) more = comparator_exclude_unstable(scout, instance->runs[0]->observation,
                                                         instance->runs[repeat]->observation);
    json_array_extend(unstable, more);
  }
  *varies |= json_array_size(unstable) > 0;
  json_t *record = with_keys(
      survey, instance,
      ledger_add_repeats(survey->ledger, instance->runs, RUNS_OF_AN_INSTANCE, unstable, error));
  if (!record)
    return false;
  const Object *object = instance->runs[0]->objects->pdata[UNIT_SOURCE];
  const Unit *unit = bench_build(survey->bench, &instance->blueprint)->units->pdata[UNIT_SOURCE];
  g_autofree char *flags = shell_join(unit->flags);
  record_set_context(record, "flags", json_text(flags));
  record_set_context(record, "object", json_string(object->digest));
  record_set_evidence(record, "assembly", json_incref(instance->assembly));
  return true;
}

static bool record_ablations(const Survey *survey, Instance *instances, GError **error) {
  g_autoptr(json_t) siblings = json_array();
  for (Instance *instance = instances + 1; instance < instances + survey->configurations;
       instance++) {
    const json_t *configuration = instance->blueprint.configuration;
    if (!json_is_true(json_object_get(configuration, "ablation")))
      continue;
    json_t *record = instance->ablation =
        add_comparison(survey, "mechanism-local", "ablation", instance->pair, instance, error);
    if (!record)
      return false;
    record_set_context(record, "pair", json_string(instance->pair->configuration));
    record_set_context(record, "tested", json_text(json_get_text(configuration, "mechanism")));
    record_set_context(record, "includes", json_incref(json_object_get(configuration, "includes")));
    record_set_evidence(record, "base_assembly", json_incref(instance->pair->assembly));
    record_set_evidence(record, "assembly", json_incref(instance->assembly));
    json_array_append(siblings, record);
  }
  for (size_t i = 0; i < json_array_size(siblings); i++) {
    json_t *record = json_array_get(siblings, i);
    json_object_set_new(record, "mechanism", json_string(label_of_ablation(record, siblings)));
  }
  return true;
}

/* Each instance against strict. `kind` names the reference, if the record is about that. */
static bool record_instances(const Survey *survey, const char *baseline, const char *subject,
                             const char *kind, GError **error) {
  for (const Instance *instance = survey->instances; instance < survey->instances + survey->count;
       instance++) {
    json_t *record = add_comparison(survey, baseline, subject, instance->strict, instance, error);
    if (!record)
      return false;
    json_object_set_new(record, "mechanism",
                        json_string(label_of_instance(record, instance->ablation)));
    if (kind)
      record_set_context(record, "reference", json_string(kind));
  }
  return true;
}

/* That two compilers differ does not say through what, so the mechanism stays unknown. */
static bool record_compilers(const Survey *survey, GError **error) {
  for (unsigned first = 0; first < survey->count; first++) {
    for (unsigned second = first + survey->configurations; second < survey->count;
         second += survey->configurations) {
      const Instance *base = &survey->instances[first];
      json_t *record = add_comparison(survey, "across-compiler", "compilers", base,
                                      &survey->instances[second], error);
      if (!record)
        return false;
      record_set_context(record, "base_compiler", json_text(base->compiler));
    }
  }
  return true;
}

static bool record_comparisons(const Survey *survey, GError **error) {
  ledger_use_references(survey->ledger, survey->references[REFERENCE_MPFR]);
  for (unsigned first = 0; first < survey->count; first += survey->configurations)
    if (!record_ablations(survey, &survey->instances[first], error))
      return false;
  return record_instances(survey, "strict-fp", "instance", NULL, error) &&
         record_compilers(survey, error);
}

/* The references must settle each pair that record_comparisons judges. */
static bool find_references(Survey *survey, GError **error) {
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(TrialPair));
  for (unsigned i = 0; i < survey->count; i++) {
    const Instance *instance = &survey->instances[i];
    g_array_append_vals(pairs, &(TrialPair){instance->strict->runs[0], instance->runs[0]}, 1);
    if (json_is_true(json_object_get(instance->blueprint.configuration, "ablation")))
      g_array_append_vals(pairs, &(TrialPair){instance->pair->runs[0], instance->runs[0]}, 1);
    for (unsigned other = i % survey->configurations; other < i; other += survey->configurations)
      g_array_append_vals(pairs, &(TrialPair){survey->instances[other].runs[0], instance->runs[0]},
                          1);
  }
  return case_references(survey->bench, survey->which, pairs, survey->comparator,
                         survey->references, error);
}

static bool record_references(const Survey *survey, GError **error) {
  for (ReferenceKind kind = REFERENCE_MPFR; kind <= REFERENCE_STABLE; kind++) {
    if (!survey->references[kind]->list->len)
      continue;
    ledger_use_references(survey->ledger, survey->references[kind]);
    if (!record_instances(survey, "numerical-reference", "reference", reference_kind_names[kind],
                          error))
      return false;
  }
  return true;
}

/* Three runs can agree by chance, so one instance that varies puts the whole case in doubt. */
static bool take_survey(Survey *survey, GError **error) {
  if (!parallel_for(survey->count, run_instance, survey, error) ||
      !ledger_use_comparator(survey->ledger, survey->comparator, error))
    return false;
  bool varies = false;
  for (unsigned i = 0; i < survey->count; i++)
    if (!record_repeats(survey, &survey->instances[i], &varies, error))
      return false;
  return varies || (find_references(survey, error) && record_comparisons(survey, error) &&
                    record_references(survey, error));
}

json_t *case_records(const Bench *bench, const Case *which, GError **error) {
  unsigned count = design_instances_in_a_case(bench->design);
  g_auto(Survey) survey = {.bench = bench,
                           .which = which,
                           .count = count,
                           .configurations = json_array_size(bench->design->configurations),
                           .instances = g_new0(Instance, count),
                           .comparator = comparator_of(which),
                           .ledger = ledger_new(bench->results)};
  if (take_survey(&survey, error))
    return json_incref(survey.ledger->records);
  g_prefix_error(error, "kernel %s on input %s: ", json_get_text(which->kernel, "name"),
                 which->sample->name);
  return NULL;
}
