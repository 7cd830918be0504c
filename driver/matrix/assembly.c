#include "matrix/assembly.h"

#include "support/parallel.h"
#include "variants/machine.h"

typedef struct {
  Results *results;
  const char *path;
} ListingRequest;

static void *list_and_count(void *data, GError **error) {
  const ListingRequest *request = data;
  g_autofree char *listing = machine_listing(request->path, error);
  if (!listing)
    return NULL;
  g_autoptr(GBytes) bytes = g_bytes_new(listing, strlen(listing));
  json_t *file = results_cite_bytes(request->results, "assembly", "s", bytes, error);
  if (!file)
    return NULL;
  json_t *assembly = json_pack("{so}", "file", file);
  json_object_update_new(assembly, machine_totals_of_listing(listing));
  return assembly;
}

json_t *assembly_of(const Experiment *experiment, const Object *object, const Linked *linked,
                    GError **error) {
  g_autoptr(GList) programs = g_hash_table_get_values(linked->replacements);
  bool in_program = object_is_for_lto(object);
  ListingRequest request = {experiment->results, in_program ? programs->data : object->path};
  g_autofree char *key =
      g_strconcat("assembly ", in_program ? linked->digest : object->digest, NULL);
  return store_remember(experiment->results->store, key, list_and_count, &request, json_release,
                        error);
}

static bool build_one(unsigned index, void *data, GError **error) {
  const Experiment *experiment = data;
  const Design *design = experiment->design;
  unsigned in_a_case = design_instances_in_a_case(design);
  ProgramSpec spec =
      spec_of_instance(design, design->kernels->pdata[index / in_a_case], index % in_a_case);
  const Build *build = experiment_build(experiment, &spec);
  const Object *objects[UNIT_COUNT] = {NULL};
  g_autoptr(Linked) linked = experiment_compile(experiment, build, objects, error)
                                 ? link_products(experiment->results->store, build, objects, NULL,
                                                 experiment->engine->link_salt, error)
                                 : NULL;
  if (linked && assembly_of(experiment, objects[UNIT_SOURCE], linked, error))
    return true;
  g_prefix_error(error, "cannot build kernel %s in configuration %s: ", spec.kernel->entry.name,
                 spec.configuration->entry.name);
  return false;
}

bool assembly_build_all(const Experiment *experiment, GError **error) {
  const Design *design = experiment->design;
  return parallel_for(design->kernels->len * design_instances_in_a_case(design), build_one,
                      (void *)experiment, error);
}
