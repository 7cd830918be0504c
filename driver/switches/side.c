#include "switches/side.h"

#include "support/parallel.h"

static Side *side_new(const Engine *engine, Observed observed) {
  const GPtrArray *units = engine->build->units;
  Side side = {.engine = engine,
               .pieces = g_new(Workpiece, units->len),
               .switches = g_new(const Switches *, units->len),
               .objects = g_new0(const Object *, units->len),
               .name = "across-compiler",
               .local_name = "across-compiler"};
  for (guint i = 0; i < units->len; i++)
    side.pieces[i] = (Workpiece){engine->store, units->pdata[i], .returns = observed.returns,
                                 .observes_assertions =
                                     observed.assertions &&
                                     unit_has_assertions(units->pdata[i], engine->candidate[i])};
  return g_memdup2(&side, sizeof side);
}

void side_free(Side *side) {
  g_free(side->pieces);
  g_free((gpointer)side->switches);
  g_free((gpointer)side->objects);
  g_free(side);
}

static bool build_unit(unsigned index, void *data, GError **error) {
  Side *side = data;
  const Workpiece *piece = &side->pieces[index];
  side->switches[index] = switches_for(piece->unit->compiler);
  side->objects[index] =
      side->strict ? side->switches[index]->strict(piece, error) : edit_nothing(piece, error);
  return side->objects[index] != NULL;
}

static Side *build(Side **side, GError **error) {
  return parallel_for(side_unit_count(*side), build_unit, *side, error) ? g_steal_pointer(side)
                                                                        : NULL;
}

Side *side_as_built(const Engine *engine, Observed observed, GError **error) {
  g_autoptr(Side) side = side_new(engine, observed);
  return build(&side, error);
}

Side *side_strict(const Engine *engine, Observed observed, BmoaMechanisms also_off,
                  GError **error) {
  g_autoptr(Side) side = side_new(engine, observed);
  side->strict = true;
  for (unsigned i = 0; i < side_unit_count(side); i++)
    side->pieces[i].also_off = also_off;
  side->name = "strict-fp";
  side->local_name = "mechanism-local";
  return flags_enabled_in_links(engine->store, engine->build, &(LinkEdit){0}, &side->link.off,
                                error)
             ? build(&side, error)
             : NULL;
}

typedef struct {
  const Side *side;
  const Variant *variant;
  const Object **objects;
} Assembly;

static bool assemble(unsigned index, void *data, GError **error) {
  const Assembly *assembly = data;
  assembly->objects[index] = assembly->side->objects[index];
  return assembly->variant->choose(assembly->side, index, assembly->variant->data,
                                   &assembly->objects[index], error);
}

char *side_processor(const Side *side) {
  return compiler_target_processor(side->pieces->unit->compiler, side->pieces->unit->flags);
}

Trial *side_run(const Side *side, GError **error) {
  return engine_try(side->engine, &(TrialRequest){side->objects, .link = &side->link}, error);
}

Trial *side_try(const Side *side, const Variant *variant, GError **error) {
  g_autofree const Object **objects = g_new(const Object *, side_unit_count(side));
  if (!parallel_for(side_unit_count(side), assemble, &(Assembly){side, variant, objects}, error))
    return NULL;
  LinkEdit link = side->link;
  link.off |= variant->link_off;
  TrialRequest request = {.objects = objects,
                          .link = &link,
                          .repeat = variant->repeat,
                          .environment = variant->environment};
  return engine_try(side->engine, &request, error);
}
