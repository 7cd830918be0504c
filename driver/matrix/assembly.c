#include "matrix/assembly.h"

#include "support/parallel.h"
#include "variants/machine.h"

typedef struct {
  Results *results;
  const char *path;
} Order;

static void *list_and_count(void *data, GError **error) {
  const Order *order = data;
  g_autofree char *listing = machine_listing(order->path, error);
  if (!listing)
    return NULL;
  g_autoptr(GBytes) bytes = g_bytes_new(listing, strlen(listing));
  json_t *file = results_cite_bytes(order->results, "assembly", "s", bytes, error);
  if (!file)
    return NULL;
  json_t *assembly = json_pack("{so}", "file", file);
  json_object_update_new(assembly, machine_totals_of_listing(listing));
  return assembly;
}

json_t *assembly_of(const Bench *bench, const Object *object, const Linked *linked,
                    GError **error) {
  g_autoptr(GList) programs = g_hash_table_get_values(linked->replacements);
  bool in_program = object_is_for_lto(object);
  Order order = {bench->results, in_program ? programs->data : object->path};
  g_autofree char *key =
      g_strconcat("assembly ", in_program ? linked->digest : object->digest, NULL);
  return store_remember(bench->results->store, key, list_and_count, &order, json_release, error);
}

static bool build_one(unsigned index, void *data, GError **error) {
  const Bench *bench = data;
  const Design *design = bench->design;
  unsigned in_a_case = design_instances_in_a_case(design);
  Blueprint blueprint = blueprint_of_instance(
      design, json_array_get(design->kernels, index / in_a_case), index % in_a_case);
  const Build *build = bench_build(bench, &blueprint);
  const Object *objects[UNIT_COUNT] = {NULL};
  g_autoptr(Linked) linked = bench_compile(bench, build, objects, error)
                                 ? link_products(bench->results->store, build, objects, NULL,
                                                 bench->engine->link_salt, error)
                                 : NULL;
  if (linked && assembly_of(bench, objects[UNIT_SOURCE], linked, error))
    return true;
  g_prefix_error(error, "cannot build kernel %s in configuration %s: ",
                 json_get_text(blueprint.kernel, "name"),
                 json_get_text(blueprint.configuration, "name"));
  return false;
}

bool assembly_build_all(const Bench *bench, GError **error) {
  const Design *design = bench->design;
  return parallel_for(json_array_size(design->kernels) * design_instances_in_a_case(design),
                      build_one, (void *)bench, error);
}
