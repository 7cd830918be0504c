#include "matrix/case.h"

#include "matrix/assembly.h"
#include "matrix/label.h"
#include "matrix/references.h"
#include "records/ledger.h"
#include "repeats/repeats.h"
#include "support/parallel.h"
#include "support/process.h"

/* One configuration of one compiler, on the case. */
typedef struct Instance Instance;
struct Instance {
  ProgramSpec spec;
  const char *compiler, *configuration;
  const Instance *strict, *pair; /* of the same compiler */
  Trial *runs[RUNS_OF_AN_INSTANCE];
  json_t *assembly; /* borrowed */
  json_t *ablation; /* its record, borrowed; or NULL */
};

typedef struct {
  const Experiment *experiment;
  const Case *which;
  unsigned count, configurations;
  Instance *instances; /* compiler by compiler */
  References *references[REFERENCE_KIND_COUNT];
  Comparator *comparator;
  Ledger *ledger;
} CaseRuns;

static void case_runs_clear(CaseRuns *all) {
  for (unsigned i = 0; i < all->count; i++)
    for (unsigned repeat = 0; repeat < RUNS_OF_AN_INSTANCE; repeat++)
      g_clear_pointer(&all->instances[i].runs[repeat], trial_unref);
  g_free(all->instances);
  for (unsigned kind = 0; kind < REFERENCE_KIND_COUNT; kind++)
    g_clear_pointer(&all->references[kind], references_free);
  ledger_free(all->ledger);
  comparator_free(all->comparator);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseRuns, case_runs_clear)

static bool run_instance(unsigned index, void *data, GError **error) {
  const CaseRuns *all = data;
  const Design *design = all->experiment->design;
  Instance *instance = &all->instances[index];
  instance->spec = spec_of_instance(design, all->which->kernel, index);
  instance->compiler = design->compiler_names[index / all->configurations];
  instance->configuration = instance->spec.configuration->entry.name;
  instance->strict = instance - index % all->configurations;
  instance->pair =
      instance->strict + design_configuration(design, instance->spec.configuration->pair);

  /* The engine would let one run stand for all instances whose programs are equal. */
  g_autofree char *own =
      g_strconcat("BMOA_INSTANCE=", instance->compiler, " ", instance->configuration, NULL);
  g_autofree char *setting = case_setting(all->which);
  for (unsigned repeat = 0; repeat < RUNS_OF_AN_INSTANCE; repeat++) {
    TrialRequest request = {.repeat = repeat, .environment = (char *[]){setting, own, NULL}};
    instance->runs[repeat] = experiment_try(all->experiment, &instance->spec, request, error);
    if (!instance->runs[repeat]) {
      g_prefix_error(error, "configuration %s of %s: ", instance->configuration,
                     instance->compiler);
      return false;
    }
  }
  instance->assembly = assembly_of(all->experiment, instance->runs[0]->objects->pdata[UNIT_SOURCE],
                                   instance->runs[0]->linked, error);
  return instance->assembly != NULL;
}

static json_t *with_keys(const CaseRuns *all, const Instance *instance, json_t *record) {
  if (record) {
    record_set_context(record, "compiler", json_text(instance->compiler));
    record_set_context(record, "configuration", json_string(instance->configuration));
    case_set_keys(all->which, record);
  }
  return record;
}

static json_t *add_comparison(const CaseRuns *all, const char *baseline, const char *subject,
                              const Instance *base, const Instance *changed, GError **error) {
  Claim claim = {.baseline = baseline,
                 .subject = subject,
                 .mechanism = "unknown",
                 .base = base->runs[0],
                 .changed = changed->runs[0]};
  return with_keys(all, changed, ledger_add(all->ledger, &claim, error));
}

static Comparator *comparator_of(const Case *which) {
  g_autofree char *output = case_output(which);
  Comparator *comparator = comparator_new((Tolerance){0}, (char *[]){output, NULL}, NULL);
  comparator_list_equal(comparator);
  return comparator;
}

static bool record_repeats(const CaseRuns *all, const Instance *instance, bool *varies,
                           GError **error) {
  g_autoptr(Comparator) scout = comparator_of(all->which);
  json_t *record = with_keys(
      all, instance,
      repeats_record_one_program(instance->runs, RUNS_OF_AN_INSTANCE, scout, all->ledger, error));
  if (!record)
    return false;
  *varies |= json_array_size(record_numerics(record, "unstable")) > 0;
  const Object *object = instance->runs[0]->objects->pdata[UNIT_SOURCE];
  const Unit *unit = experiment_build(all->experiment, &instance->spec)->units->pdata[UNIT_SOURCE];
  g_autofree char *flags = shell_join(unit->flags);
  record_set_context(record, "flags", json_text(flags));
  record_set_context(record, "object", json_string(object->digest));
  record_set_evidence(record, "assembly", json_incref(instance->assembly));
  return true;
}

static bool record_ablations(const CaseRuns *all, Instance *instances, GError **error) {
  g_autoptr(json_t) siblings = json_array();
  for (Instance *instance = instances + 1; instance < instances + all->configurations; instance++) {
    const Configuration *configuration = instance->spec.configuration;
    if (!configuration->ablation)
      continue;
    json_t *record = instance->ablation =
        add_comparison(all, "mechanism-local", "ablation", instance->pair, instance, error);
    if (!record)
      return false;
    record_set_context(record, "pair", json_string(instance->pair->configuration));
    record_set_context(record, "tested", json_text(configuration->mechanism));
    record_set_context(record, "includes", json_texts(configuration->includes));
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
static bool record_instances(const CaseRuns *all, const char *baseline, const char *subject,
                             const char *kind, GError **error) {
  for (const Instance *instance = all->instances; instance < all->instances + all->count;
       instance++) {
    json_t *record = add_comparison(all, baseline, subject, instance->strict, instance, error);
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
static bool record_compilers(const CaseRuns *all, GError **error) {
  for (unsigned first = 0; first < all->count; first++) {
    for (unsigned second = first + all->configurations; second < all->count;
         second += all->configurations) {
      const Instance *base = &all->instances[first];
      json_t *record =
          add_comparison(all, "across-compiler", "compilers", base, &all->instances[second], error);
      if (!record)
        return false;
      record_set_context(record, "base_compiler", json_text(base->compiler));
    }
  }
  return true;
}

static bool record_comparisons(const CaseRuns *all, GError **error) {
  ledger_use_references(all->ledger, all->references[REFERENCE_MPFR]);
  for (unsigned first = 0; first < all->count; first += all->configurations)
    if (!record_ablations(all, &all->instances[first], error))
      return false;
  return record_instances(all, "strict-fp", "instance", NULL, error) &&
         record_compilers(all, error);
}

/* The references must settle each pair that record_comparisons judges. */
static bool find_references(CaseRuns *all, GError **error) {
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(TrialPair));
  for (unsigned i = 0; i < all->count; i++) {
    const Instance *instance = &all->instances[i];
    g_array_append_vals(pairs, &(TrialPair){instance->strict->runs[0], instance->runs[0]}, 1);
    if (instance->spec.configuration->ablation)
      g_array_append_vals(pairs, &(TrialPair){instance->pair->runs[0], instance->runs[0]}, 1);
    for (unsigned other = i % all->configurations; other < i; other += all->configurations)
      g_array_append_vals(pairs, &(TrialPair){all->instances[other].runs[0], instance->runs[0]}, 1);
  }
  return case_references(all->experiment, all->which, pairs, all->comparator, all->references,
                         error);
}

static bool record_references(const CaseRuns *all, GError **error) {
  for (ReferenceKind kind = REFERENCE_MPFR; kind <= REFERENCE_STABLE; kind++) {
    if (!all->references[kind]->list->len)
      continue;
    ledger_use_references(all->ledger, all->references[kind]);
    if (!record_instances(all, "numerical-reference", "reference", reference_kind_names[kind],
                          error))
      return false;
  }
  return true;
}

/* Three runs can agree by chance, so one instance that varies puts the whole case in doubt. */
static bool run_and_record(CaseRuns *all, GError **error) {
  if (!parallel_for(all->count, run_instance, all, error) ||
      !ledger_use_comparator(all->ledger, all->comparator, error))
    return false;
  bool varies = false;
  for (unsigned i = 0; i < all->count; i++)
    if (!record_repeats(all, &all->instances[i], &varies, error))
      return false;
  return varies || (find_references(all, error) && record_comparisons(all, error) &&
                    record_references(all, error));
}

json_t *case_records(const Experiment *experiment, const Case *which, GError **error) {
  unsigned count = design_instances_in_a_case(experiment->design);
  g_auto(CaseRuns) all = {.experiment = experiment,
                          .which = which,
                          .count = count,
                          .configurations = experiment->design->configurations->len,
                          .instances = g_new0(Instance, count),
                          .comparator = comparator_of(which),
                          .ledger = ledger_new(experiment->results)};
  if (run_and_record(&all, error))
    return json_incref(all.ledger->records);
  g_prefix_error(error, "kernel %s on input %s: ", which->kernel->entry.name, which->sample->name);
  return NULL;
}
