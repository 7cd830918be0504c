#include "divergence/traced.h"

#include "support/files.h"
#include "support/install.h"
#include "support/parallel.h"

/* A run in which every operation calls the runtime takes up to this many times as long. */
enum { SLOWDOWN = 100 };
#define ORDER_FILE "order"

static const Workpiece *pieces_of(const Traced *traced) {
  return traced->stand_in ? traced->stand_in->side.pieces : traced->side->pieces;
}

static bool find_compilers(Traced *traced, GError **error) {
  const Side *side = traced->side;
  for (unsigned i = 0; i < side_unit_count(side); i++)
    if (!compiler_takes_plugin(side->pieces[i].unit->compiler, NULL)) {
      traced->stand_in = stand_in_new(
          side->engine->build, &(LadderSide){.pieces = side->pieces, .link = &side->link}, error);
      return traced->stand_in != NULL;
    }
  return true;
}

typedef struct {
  Traced *traced;
  const char *math_policy;
} Compilation;

static bool compile_unit(unsigned index, void *data, GError **error) {
  const Compilation *job = data;
  job->traced->objects[index] = edit_trace(&pieces_of(job->traced)[index], job->math_policy, error);
  return job->traced->objects[index] != NULL;
}

static bool find_link_flags(Traced *traced, GError **error) {
  g_autofree char *processor = side_processor(traced->side);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  if (traced->side->link.flags && !traced->stand_in)
    g_strv_builder_addv(flags, (const char **)traced->side->link.flags);
  if (!install_add_runtime_library(processor, "bmoa-trace", flags, error))
    return false;
  traced->link_flags = g_strv_builder_end(flags);
  return true;
}

Traced *traced_build(const Side *side, const Trial *plain, const char *math_policy, Sites *sites,
                     GError **error) {
  unsigned count = side_unit_count(side);
  g_autoptr(Traced) traced = g_new(Traced, 1);
  *traced = (Traced){.side = side, .plain = plain, .objects = g_new0(const Object *, count)};
  if (!find_compilers(traced, error) || !find_link_flags(traced, error) ||
      !parallel_for(count, compile_unit, &(Compilation){traced, math_policy}, error))
    return NULL;
  for (unsigned i = 0; i < count; i++) {
    g_autofree char *list = g_build_filename(traced->objects[i]->folder, TRACE_SITES, NULL);
    if (!sites_read(sites, list, side->pieces[i].unit, error))
      return NULL;
  }
  return g_steal_pointer(&traced);
}

void traced_free(Traced *traced) {
  g_clear_pointer(&traced->stand_in, stand_in_free);
  g_free((gpointer)traced->objects);
  g_strfreev(traced->link_flags);
  g_free(traced);
}

static bool write_order(const char *folder, void *order, GError **error) {
  g_autofree char *path = g_build_filename(folder, ORDER_FILE, NULL);
  return write_bytes(path, order, error);
}

Trial *traced_run(const Traced *traced, GBytes *order, unsigned repeat, GError **error) {
  const Engine *engine = traced->side->engine;
  g_autofree char *digest = digest_of_bytes(order);
  g_autofree char *folder =
      store_folder(engine->store, "orders", (char *[]){digest, NULL}, write_order, order, error);
  if (!folder)
    return NULL;
  g_autofree char *setting = g_strconcat(BMOA_ENV_TRACE "=", folder, "/" ORDER_FILE, NULL);
  TrialRequest request = {.objects = traced->objects,
                          .link =
                              &(LinkEdit){.flags = traced->link_flags, .off = BMOA_ALL_MECHANISMS},
                          .repeat = repeat,
                          .environment = (char *[]){setting, NULL},
                          .timeout = engine->timeout + (SLOWDOWN * traced->plain->status.seconds)};
  return traced->stand_in ? engine_try_other(engine, traced->stand_in->build, &request, error)
                          : engine_try(engine, &request, error);
}
