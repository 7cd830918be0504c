#include "reduce/calls.h"

#include "abi/dry.h"
#include "support/files.h"
#include "support/install.h"
#include "support/parallel.h"
#include "support/process.h"
#include "support/progress.h"

/* A small call has at most so many instructions, and reads at most so many scalars. */
enum { SMALL_INSTRUCTIONS = 26, SMALL_INPUTS = 24 };
/* Dry runs add some seconds, and keep the culprit's loops from being optimized. */
enum { TIME_FACTOR = 4 };

typedef struct {
  const Subject *subject;
  const Setting *setting;
  const char *folder;
  const GArray *lines;
} Recording;

static bool cut(const Recording *work, GError **error) {
  const Setting *setting = work->setting;
  g_autofree char *module = edit_bitcode(setting->piece, 0, error);
  g_autofree char *twin = module && setting->twin_lacks
                              ? edit_bitcode(setting->piece, setting->twin_lacks, error)
                              : NULL;
  if (!module || (setting->twin_lacks && !twin))
    return false;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, module, "-bmoa-culprit", work->subject->symbol,
                          twin ? "-bmoa-culprit-twin" : NULL, twin, NULL);
  FOR_EACH (const Place, place, work->lines) {
    g_autofree char *option = g_strdup_printf("-bmoa-culprit-line=%d", place->line);
    g_strv_builder_add(builder, option);
  }
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *arguments = shell_join(words);
  g_autofree char *opt = tools_opt(setting->reader, "bmoa-reduce<cut>");
  return run_shell(work->folder, NULL, error, "%s -bmoa-culprit-callers=%u %s -o probed.bc", opt,
                   setting->caller_level, arguments);
}

static char *policy_of_variant(const Recording *work, unsigned variant) {
  const Setting *setting = work->setting;
  BmoaMechanisms switches = subject_switches(work->subject);
  bool is_good = variant == BMOA_GOOD || variant == BMOA_GOOD_CONTROL;
  if (setting->twin_lacks)
    return policy_against(policy_mechanisms() & ~switches, NULL, NULL);
  if (is_good && !setting->good)
    return policy_against(policy_mechanisms(), NULL, NULL);
  bool is_control = variant >= BMOA_GOOD_CONTROL;
  return policy_against(is_control ? switches : 0, setting->function, work->lines);
}

static bool compile_variant(unsigned variant, void *data, GError **error) {
  const Recording *work = data;
  const Setting *setting = work->setting;
  bool is_good = variant == BMOA_GOOD || variant == BMOA_GOOD_CONTROL;
  Way way = !is_good || setting->twin_lacks ? way_of_compiler(setting->bad)
            : setting->good                 ? way_of_compiler(setting->good)
                                            : (Way){.tools = setting->reader};
  g_autofree char *policy = policy_of_variant(work, variant);
  g_autofree char *policy_path = g_strdup_printf("%s/%u.policy", work->folder, variant);
  g_autofree char *passes =
      g_strdup_printf("bmoa-reduce<variant=%u>,bmoa-policy<%u.policy>", variant, variant);
  g_autofree char *object = g_strdup_printf("%u.o", variant);
  g_autofree char *command =
      way_compile_command(&way, &(Spelling){"pieces.bc", object, passes, NULL});
  return write_text(policy_path, policy, error) &&
         run_shell(work->folder, NULL, error, "%s", command);
}

/* The unit with its probes, and the variants that they call. */
static const Object *compile_probed(const Recording *work, GError **error) {
  const Workpiece *piece = &work->setting->strict->pieces[work->setting->unit];
  const char *policy = edit_strict_policy(piece);
  g_autofree char *policy_path = store_text(piece->store, "variant.policy", policy, error);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, builder);
  g_strv_builder_add(builder, "-fno-lto");
  if (!policy_path || !flags_add_policy(piece->unit->compiler, policy_path, policy, builder, error))
    return NULL;
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  g_autofree char *module = g_build_filename(work->folder, "probed.bc", NULL);
  const Object *object = compile_bitcode(piece->store, piece->unit, module, flags, error);
  for (unsigned variant = 0; object && variant < BMOA_VARIANTS; variant++) {
    g_autofree char *path = g_strdup_printf("%s/%u.o", work->folder, variant);
    object = compile_join(piece->store, piece->unit, object, &(Object){.path = path}, error);
  }
  return object;
}

/* No later analysis could use the run, so it does not go into the store. */
static bool run_probed(const Recording *work, const Object *probed, const char *result,
                       GError **error) {
  const Side *side = work->setting->strict;
  const Engine *engine = side->engine;
  g_autofree const Object **objects =
      g_memdup2((const void *)side->objects, side_unit_count(side) * sizeof(const Object *));
  objects[work->setting->unit] = probed;
  g_autofree char *processor = side_processor(side);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (!install_add_runtime_library(processor, "bmoa-dry", builder, error))
    return false;
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  g_autoptr(Linked) linked =
      link_products(engine->store, engine->build, objects, &(LinkEdit){flags, side->link.off},
                    engine->link_salt, error);
  return linked && make_directory(result, error) &&
         runner_run(engine->runner,
                    &(RunRequest){linked->replacements, .timeout = TIME_FACTOR * engine->timeout},
                    result, error);
}

static void call_clear(gpointer data) {
  RealCall *call = data;
  g_free(call->text);
  g_free(call->function);
  g_free(call->good);
  g_free(call->bad);
}

/* A run that crashed or was ended may have left half a file. */
static void read_call(const char *path, GArray *calls) {
  static const char *const kinds[] = {"function", "loop", "trips", "statements"};
  g_autoptr(json_t) json = read_json(path, NULL);
  const json_t *piece = json_object_get(json, "piece");
  if (!json_get_text(json, "bad"))
    return;
  RealCall call = {.text = json_dumps(json, JSON_COMPACT),
                   .function = g_strdup(json_get_text(piece, "function")),
                   .line = json_get_int(piece, "line"),
                   .instructions = json_get_int(piece, "instructions"),
                   .inputs = json_array_size(json_object_get(json, "inputs")),
                   .good = g_strdup(json_get_text(json, "good")),
                   .bad = g_strdup(json_get_text(json, "bad")),
                   .isolated = json_is_true(json_object_get(json, "isolated")),
                   .hazards = json_get_int(json, "hazards")};
  for (PieceKind kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
    if (g_strcmp0(json_get_text(piece, "kind"), kinds[kind]) == 0)
      call.kind = kind;
  g_array_append_val(calls, call);
}

bool call_is_small(const RealCall *call) {
  return call->instructions <= SMALL_INSTRUCTIONS && call->inputs <= SMALL_INPUTS;
}

/* A whole call is the best evidence, and otherwise the least to read. Two compilers differ in many
 * ways, so for them a loop should stay as it is: with other bounds it may show another. */
static int by_promise(gconstpointer a, gconstpointer b, gpointer setting) {
  bool keeps_loops = ((const Setting *)setting)->good;
  const RealCall *calls[] = {a, b};
  long ranks[2][5];
  for (int i = 0; i < 2; i++) {
    ranks[i][0] = !calls[i]->isolated;
    ranks[i][1] = calls[i]->hazards & BMOA_HAZARD_UNINITIALIZED;
    ranks[i][2] = calls[i]->kind != PIECE_FUNCTION || !call_is_small(calls[i]);
    ranks[i][3] = keeps_loops && calls[i]->kind > PIECE_LOOP;
    ranks[i][4] = (2L * calls[i]->instructions) + calls[i]->inputs;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(*ranks); i++)
    if (ranks[0][i] != ranks[1][i])
      return ranks[0][i] < ranks[1][i] ? -1 : 1;
  return 0;
}

GArray *calls_record(const Subject *subject, const Setting *setting, const char *folder,
                     GError **error) {
  g_autoptr(GArray) lines = subject_lines(subject);
  Recording work = {subject, setting, folder, lines};
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(RealCall));
  g_array_set_clear_func(calls, call_clear);
  g_autofree char *pieces = g_build_filename(folder, "pieces.bc", NULL);
  if (!make_directory(folder, error) || !cut(&work, error))
    return NULL;
  if (!g_file_test(pieces, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&calls);

  g_autofree char *result = g_build_filename(folder, "run", NULL);
  const Object *probed = parallel_for(BMOA_VARIANTS, compile_variant, &work, error)
                             ? compile_probed(&work, error)
                             : NULL;
  if (!probed || !run_probed(&work, probed, result, error))
    return NULL;
  g_autofree char *values = g_build_filename(result, "values", NULL);
  g_auto(GStrv) names = folder_names(values);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(values, *name, NULL);
    if (g_str_has_prefix(*name, BMOA_CALL_PREFIX))
      read_call(path, calls);
  }
  RunStatus status;
  if (calls->len == 0 && run_status_read(result, &status, NULL) && !run_status_passes(&status)) {
    g_autofree char *end = run_status_text(&status);
    progress_note("the run that looked for a call ended with %s", end);
  }
  g_array_sort_with_data(calls, by_promise, (gpointer)setting);
  return g_steal_pointer(&calls);
}
