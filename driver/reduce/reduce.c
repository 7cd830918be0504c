#include "reduce/reduce.h"

#include "reduce/witness.h"
#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "support/progress.h"
#include "variants/shadow.h"

/* So many calls are made into witnesses, and so many judgements may look for the one pass. */
enum { MAX_CALLS = 12, TRIES_FOR_PASS = 60, MAX_CALLER_LEVEL = 3 };

typedef struct {
  Reduction *reduction;
  Side *const *strict;
} Work;

static void test_clear(Test *test) {
  g_clear_pointer(&test->witness, witness_free);
  g_free(test->part);
  g_free(test->reference);
}

/* The shadows of a result follow it on stderr. An integer is decided by them, so it is its own. */
static char *reference_of(const Witness *witness, const char *folder) {
  const Compiler *compiler = witness->reader->compiler;
  g_autofree char *policy = policy_against(policy_mechanisms(), NULL, NULL);
  g_autofree char *policy_path = g_build_filename(folder, "strict.policy", NULL);
  g_autofree char *source = g_build_filename(folder, "reference.ll", NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, compiler->path, "-w", "-O1", source, "-o", "reference", NULL);
  shadow_add_compile_flags("mpfr", builder);
  if (!write_text(source, witness->test, NULL) || !write_text(policy_path, policy, NULL) ||
      !flags_add_policy(compiler, policy_path, policy, builder, NULL) ||
      !shadow_add_link_flags("mpfr", compiler->processor, builder, NULL) ||
      !observation_add_early_link_flags(compiler->processor, compiler->family == COMPILER_FLANG,
                                        builder, NULL))
    return NULL;
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *compile = shell_join(words);
  g_autofree char *printed = NULL;
  if (!run_shell(folder, &printed, NULL, "%s -lm && ./reference strict 2>&1", compile))
    return NULL;
  g_autoptr(GRegex) regex = g_regex_new("^bmoa: .*, shadow (\\S+), error \\S+$|\\A(-?\\d+)\\n\\z",
                                        G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, printed, 0, &match)
             ? g_match_info_fetch(match, g_match_info_get_match_count(match) - 1)
             : NULL;
}

static char *part_in_words(const Subject *subject, const RealCall *call) {
  static const char *const parts[] = {[PIECE_LOOP] = "the loop around line",
                                      [PIECE_TRIPS] = "the first trips of the loop around line",
                                      [PIECE_STATEMENTS] = "the statements around line"};
  bool is_own = g_strcmp0(call->function, subject->function) == 0;
  if (call->kind == PIECE_FUNCTION)
    return g_strdup_printf("a call of %s'%s'", is_own ? "" : "its caller ", call->function);
  return g_strdup_printf("%s %d, in a call of %s'%s'", parts[call->kind], call->line,
                         is_own ? "" : "its caller ", call->function);
}

/* The first call that shows the fault with one pass, or else the first that shows it at all. */
static bool choose_call(Reduction *reduction, const Setting *setting, const GArray *calls,
                        const char *folder, const RealCall **chosen, GError **error) {
  unsigned tries = TRIES_FOR_PASS;
  for (guint i = 0; i < MIN(calls->len, MAX_CALLS) && (tries || !*chosen); i++) {
    const RealCall *call = &g_array_index(calls, RealCall, i);
    g_autoptr(Witness) whole = NULL;
    if (!witness_of_call(&reduction->subject, setting, call, folder, &whole, error))
      return false;
    unsigned before = tries;
    Witness *narrowed =
        whole ? witness_of_one_pass(&reduction->subject, whole,
                                    (const Tools *const *)reduction->tools, folder, &tries)
              : NULL;
    if (!whole || (*chosen && !narrowed))
      continue;
    *chosen = call;
    g_clear_pointer(&reduction->reduced.witness, witness_free);
    g_clear_pointer(&reduction->real.witness, witness_free);
    reduction->reduced.witness = narrowed ? narrowed : witness_copy(whole);
    reduction->real.witness = g_steal_pointer(&whole);
    if (narrowed || tries == before)
      break;
  }
  return true;
}

static bool prefer_whole_call(Reduction *reduction, const Setting *setting, const GArray *calls,
                              const char *folder, GError **error) {
  const RealCall *call = NULL;
  FOR_EACH (const RealCall, each, calls)
    call = !call && each->kind == PIECE_FUNCTION ? each : call;
  Witness *whole = NULL;
  if (call && !witness_of_call(&reduction->subject, setting, call, folder, &whole, error))
    return false;
  if (whole) {
    test_clear(&reduction->real);
    reduction->real = (Test){whole, .part = part_in_words(&reduction->subject, call)};
  }
  return true;
}

static bool try_setting(Reduction *reduction, const Setting *setting, GError **error) {
  g_autofree char *unique = g_uuid_string_random();
  g_autofree char *folder = store_scratch_path(setting->piece->store, unique);
  progress_step("looking for a call of '%s' that shows the fault", reduction->subject.function);
  g_autoptr(GArray) calls = calls_record(&reduction->subject, setting, folder, error);
  const RealCall *call = NULL;
  if (!calls || !choose_call(reduction, setting, calls, folder, &call, error))
    return false;
  if (!call)
    return true;
  reduction->reduced.part = part_in_words(&reduction->subject, call);
  reduction->real.part = g_strdup(reduction->reduced.part);
  if (call->kind != PIECE_FUNCTION && !prefer_whole_call(reduction, setting, calls, folder, error))
    return false;
  progress_step("reducing %s", reduction->reduced.part);
  if (!witness_shrink(reduction->reduced.witness, call, folder, error))
    return false;
  progress_step("computing the reference");
  reduction->real.reference = reference_of(reduction->real.witness, folder);
  reduction->reduced.reference = reference_of(reduction->reduced.witness, folder);
  return true;
}

static bool check_processor(const Workpiece *piece, GError **error) {
  const Compiler *compiler = piece->unit->compiler;
  g_autofree char *processor = compiler_target_processor(compiler, piece->unit->flags);
  return g_str_equal(processor, compiler->processor) ||
         fail(error, "a test runs on this processor, but %s is compiled for %s",
              piece->unit->source, processor);
}

/* Compares `side` with its strict build; or, if there is `other`, a piece of the baseline's, the
 * two sides. The older of two compilers makes the module, as the newer can read that. */
static bool try_unit(const Work *work, SideIndex side, unsigned unit, const Workpiece *other,
                     unsigned level, GError **error) {
  Reduction *reduction = work->reduction;
  const Workpiece *piece = &work->strict[side]->pieces[unit];
  Setting setting = {work->strict[side], unit, piece, .caller_level = level};
  if (!subject_find(&reduction->subject, work->strict[side], unit, &setting.function, error))
    return false;
  if (!setting.function)
    return true;
  for (SideIndex each = BASELINE; each < SIDE_COUNT; each++)
    g_clear_pointer(&reduction->tools[each], tools_free);
  reduction->tools[side] = check_processor(piece, error) ? tools_new(piece, error) : NULL;
  if (reduction->tools[side] && other)
    reduction->tools[BASELINE] = tools_new(other, error);
  if (!reduction->tools[side] || (other && !reduction->tools[BASELINE]))
    return false;
  setting.reader = setting.bad = reduction->tools[side];
  setting.good = other ? reduction->tools[BASELINE] : NULL;
  if (other && other->unit->compiler->major < piece->unit->compiler->major) {
    setting.piece = other;
    setting.reader = setting.good;
  }
  setting.twin_lacks = other ? 0 : subject_front_end(&reduction->subject);
  if (setting.twin_lacks && !try_setting(reduction, &setting, error))
    return false;
  setting.twin_lacks = 0;
  return reduction->reduced.part || !subject_switches(&reduction->subject) ||
         try_setting(reduction, &setting, error);
}

/* The baseline's piece for a unit of the candidate, if its compiler has IR to give. */
static const Workpiece *counterpart(const Work *work, unsigned index) {
  const Side *baseline = work->strict[BASELINE];
  const Unit *unit =
      build_counterpart(baseline->engine->build, work->strict[CANDIDATE]->engine->build, index);
  for (unsigned i = 0; i < side_unit_count(baseline); i++)
    if (baseline->pieces[i].unit == unit && compiler_takes_plugin(unit->compiler, NULL))
      return &baseline->pieces[i];
  return NULL;
}

/* `side` is SIDE_COUNT for both. The fault may need what a caller knows, or does with the result.
 */
static bool try_side(const Work *work, SideIndex side, GError **error) {
  SideIndex runs = side == SIDE_COUNT ? CANDIDATE : side;
  for (unsigned level = 0; level <= MAX_CALLER_LEVEL; level++)
    for (unsigned unit = 0;
         !work->reduction->reduced.part && unit < side_unit_count(work->strict[runs]); unit++) {
      const Workpiece *other = side == SIDE_COUNT ? counterpart(work, unit) : NULL;
      if ((other || side != SIDE_COUNT) && !try_unit(work, runs, unit, other, level, error))
        return false;
    }
  return true;
}

Reduction *reduce(const Subject *subject, Side *const *strict, GError **error) {
  g_autoptr(Reduction) reduction = g_new(Reduction, 1);
  *reduction = (Reduction){.subject = *subject};
  Work work = {reduction, strict};
  SideIndex side = strict[BASELINE] ? subject->side : CANDIDATE;
  if (side != SIDE_COUNT)
    return try_side(&work, side, error) && reduction->reduced.part ? g_steal_pointer(&reduction)
                                                                   : NULL;
  /* Two sides that differ before their pipelines cannot share a module. */
  bool candidate = side_has_ir(strict[CANDIDATE]);
  bool baseline = side_has_ir(strict[BASELINE]);
  bool tried = (!candidate || !baseline || try_side(&work, SIDE_COUNT, error)) &&
               ((!candidate && baseline) || try_side(&work, CANDIDATE, error)) &&
               (!baseline || try_side(&work, BASELINE, error));
  return tried && reduction->reduced.part ? g_steal_pointer(&reduction) : NULL;
}

void reduction_free(Reduction *reduction) {
  test_clear(&reduction->reduced);
  test_clear(&reduction->real);
  for (SideIndex side = BASELINE; side < SIDE_COUNT; side++)
    g_clear_pointer(&reduction->tools[side], tools_free);
  g_free(reduction);
}
