#include "explain/rebuild.h"

#include "explain/catalog.h"
#include "explain/plan.h"
#include "records/restore.h"
#include "support/process.h"

static void remedy_add_flags(const Remedy *remedy, const Workpiece *piece, GStrvBuilder *flags) {
  const Compiler *compiler = piece->unit->compiler;
  if (remedy->strict)
    flags_add_strict(compiler, flags);
  else
    flags_add_off(compiler, remedy->flags_off & ~BMOA_ONLY(BMOA_FLUSH_TO_ZERO), flags);
  flags_add_silencers(piece->store, piece->unit, flags);
}

static bool can_reach(const Remedy *remedy, const Subject *subject) {
  if (!remedy->plan)
    return true;
  for (guint i = 0; i < remedy->plan->len; i++) {
    const Toggle *toggle = plan_at(remedy->plan, i);
    if (toggle->function ? subject_is_touched_by(subject, toggle) ||
                               facts_are_touched_by(subject->strict_facts, toggle)
                         : toggle->mechanisms & mechanisms_of_stage(BMOA_STAGE_PLUGIN))
      return true;
  }
  return false;
}

typedef struct {
  const Remedy *remedy;
  Side side;
} Rebuild;

/* A unit in which the policy matches nothing keeps its object: the plugin would not change it. */
static bool choose_rebuilt(const Subject *subject, const void *data, const Object **object,
                           GError **error) {
  const Rebuild *rebuild = data;
  const Remedy *remedy = rebuild->remedy;
  const Workpiece *piece = &subject->pieces[rebuild->side];
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (subject->suspect || !remedy->suspects_only)
    remedy_add_flags(remedy, piece, builder);
  bool reaches = can_reach(remedy, subject);
  if (remedy->flags && reaches)
    g_strv_builder_addv(builder, (const char **)remedy->flags);
  g_auto(GStrv) own = g_strv_builder_end(builder);
  g_strv_builder_addv(builder, (const char **)own);
  g_strv_builder_add(builder, WITH_WARNINGS);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  const char *policy = reaches ? remedy->policy : NULL;
  *object = *own || policy ? edit_from_source(piece, flags, policy, error)
                           : subject->objects[rebuild->side];
  return *object != NULL;
}

Trial *remedy_try(const Analysis *analysis, const Remedy *remedy, Side side, unsigned repeat,
                  GError **error) {
  LinkEdit link = side == SIDE_BASELINE ? analysis->baseline_link : (LinkEdit){0};
  link.off = remedy->flags_off;
  return try_objects(analysis, choose_rebuilt, &(Rebuild){remedy, side},
                     (TrialRequest){.link = &link, .repeat = repeat}, error);
}

static char *line_of(GStrvBuilder *builder) {
  g_auto(GStrv) words = g_strv_builder_end(builder);
  return shell_join_as_text(words);
}

/* Compilers that take the same flags share an entry. */
static void add_compile_flags(json_t *entries, const Analysis *analysis, const Remedy *remedy,
                              const Workpiece *piece) {
  const Compiler *compiler = piece->unit->compiler;
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  if (remedy->policy) {
    g_autofree char *path = restore_policy_path(analysis->ledger->results);
    flags_add_policy(compiler, path, remedy->policy, flags, NULL);
  }
  remedy_add_flags(remedy, piece, flags);
  g_autofree char *line = line_of(flags);
  for (size_t i = 0; i < json_array_size(entries); i++)
    if (strcmp(json_get_text(json_array_get(entries, i), "flags"), line) == 0)
      return;
  if (*line)
    json_array_append_new(entries, json_pack("{so so}", "compiler", json_text(compiler->path),
                                             "flags", json_text(line)));
}

static void describe_flags(const Analysis *analysis, const Remedy *remedy, json_t *record) {
  json_t *entries = json_array();
  json_t *files = json_array();
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    const Subject *subject = &analysis->subjects[i];
    if (remedy->suspects_only && !subject->suspect)
      continue;
    json_array_append_new(files, json_text(analysis_short_path(analysis, subject->path)));
    for (Side side = 0; side < SIDE_COUNT; side++)
      add_compile_flags(entries, analysis, remedy, &subject->pieces[side]);
  }
  if (json_array_size(files) == analysis->subject_count)
    json_array_clear(files);
  record_set_context(record, "compile_flags", entries);
  record_set_context(record, "only_files", files);

  g_autoptr(GStrvBuilder) link = g_strv_builder_new();
  const GPtrArray *products = analysis->engine->build->products;
  const Compiler *linker = ((const Product *)products->pdata[products->len - 1])->linker;
  BmoaMechanisms in_links = 0;
  flags_enabled_in_links(analysis->engine->store, analysis->engine->build, &(LinkEdit){0},
                         &in_links, NULL);
  flags_add_link_off(linker ? linker : analysis->subjects[0].pieces[0].unit->compiler,
                     remedy->flags_off & (in_links | mechanisms_of_stage(BMOA_STAGE_LINK)), link);
  g_autofree char *line = line_of(link);
  record_set_context(record, "link_flags", json_text(*line ? line : NULL));
}

bool remedy_verify(Analysis *analysis, const Remedy *remedy, const char *subject, json_t **record,
                   GError **error) {
  *record = NULL;
  g_autoptr(Trial) rebuilt = remedy_try(analysis, remedy, SIDE_CANDIDATE, 0, error);
  if (!rebuilt)
    return false;
  g_autoptr(Trial) goal = analysis_is_across(analysis)
                              ? remedy_try(analysis, remedy, SIDE_BASELINE, 0, error)
                              : trial_ref(analysis->trials[SIDE_BASELINE]);
  if (!goal || !comparator_same(analysis->comparator, goal->observation, rebuilt->observation))
    return goal != NULL;
  Claim claim = {analysis_baseline_name(analysis), subject, "none", goal, rebuilt, false};
  *record = ledger_add(analysis->ledger, &claim, error);
  if (*record)
    describe_flags(analysis, remedy, *record);
  return *record != NULL;
}
