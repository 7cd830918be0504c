#include "passes/search.h"

#include "abi/steps.h"
#include "passes/ground.h"

static const char *const halt_reasons[] = {
    [HALT_ALLOWANCE] =
        ("the search has used up its " G_STRINGIFY(PASS_COMPILES) " compiles of this file"),
    [HALT_DEADLINE] = "the budget ran out",
    [HALT_BROKEN] = "a compile that was to stop early failed",
    [HALT_SLOW] = "a compile that was stopped early gave a program that timed out"};

static const Compiler *compiler_of(const Timeline *timeline) {
  return timeline->course.place.piece->unit->compiler;
}

static Trial *last_run(const Timeline *timeline) {
  return timeline->points[timeline_end(timeline)].run;
}

/* LLVM reads older bitcode but no newer, so the newer compiler takes over ever earlier. */
static bool cross(PassSearch *search, GError **error) {
  Timeline *const *both = search->parting.timelines;
  SideIndex old = compiler_of(both[CANDIDATE])->major < compiler_of(both[BASELINE])->major;
  const Course *older = &both[old]->course;
  const Stop stops[] = {{.optimized_by = both[old]->points[timeline_end(both[old])].object},
                        {.symbol = older->symbol, .front_end_of = older->place.piece}};
  Point mixed[G_N_ELEMENTS(stops)] = {0};
  bool tried =
      timeline_try(both[!old], older->plan, &stops[0], &mixed[0], error) &&
      (!mixed[0].run || timeline_try(both[!old], older->plan, &stops[1], &mixed[1], error));
  if (!mixed[1].run) {
    g_clear_pointer(&mixed[0].run, trial_unref);
    return tried;
  }
  Trial *runs[] = {trial_ref(last_run(both[old])), mixed[0].run, mixed[1].run,
                   trial_ref(last_run(both[!old]))};
  for (unsigned i = 0; i <= PASS_STAGES; i++)
    search->crossed[i] = runs[old == BASELINE ? i : PASS_STAGES - i];
  for (unsigned i = 0; i < PASS_STAGES; i++)
    search->crossed_stages[i] = old == BASELINE ? PASS_BACK_END - i : i;
  return true;
}

static bool stage_differs(PassSearch *search, PassStage stage) {
  unsigned i = search->crossed_stages[0] == PASS_FRONT_END ? stage : PASS_BACK_END - stage;
  return parting_runs_differ(&search->parting, CANDIDATE, search->crossed[i],
                             search->crossed[i + 1]);
}

static bool only_back_ends_differ(PassSearch *search) {
  return search->crossed[0] && !stage_differs(search, PASS_FRONT_END) &&
         !stage_differs(search, PASS_PIPELINE);
}

static void finding_clear(gpointer data) {
  PassFinding *finding = data;
  trial_unref(finding->without);
  trial_unref(finding->with);
  g_free(finding->before);
}

/* Takes the two runs. */
static PassFinding finding_in(const PassSearch *search, PassRole role, SideIndex side,
                              const Step *step, Trial *without, Trial *with) {
  const Timeline *timeline = search->parting.timelines[side];
  return (PassFinding){role,
                       side,
                       compiler_of(timeline),
                       step,
                       without,
                       with,
                       .survey = timeline->points[timeline_end(timeline)].object};
}

/* Where a pass gets no code that could be compared with what it makes, its `before` is what it
 * makes without the permissions. */
static void add_rewrite(PassSearch *search, PassRole role, SideIndex side, unsigned point,
                        Point base) {
  const Timeline *timeline = search->parting.timelines[side];
  const Step *step = timeline_step(timeline, point);
  Point changed = timeline->points[point + 1];
  PassFinding finding =
      finding_in(search, role, side, step, trial_ref(base.run), trial_ref(changed.run));
  finding.stopped = changed.object;
  finding.before = step->stage == PASS_FRONT_END
                       ? g_build_filename(base.object->folder, BMOA_STEPS_AFTER, NULL)
                   : g_str_equal(step->pass, BMOA_STEPS_SELECTION)
                       ? g_build_filename(base.object->folder, BMOA_STEPS_SELECTED, NULL)
                       : g_build_filename(changed.object->folder, BMOA_STEPS_BEFORE, NULL);
  if (role != PASS_REWRITES_AGAIN)
    finding.other_run = search->parting.timelines[!side]->points[search->parting.points[!side]].run;
  g_array_append_val(search->findings, finding);
}

/* NULL if the side ends with the common result. */
static const Step *parting_step(const PassSearch *search, SideIndex side) {
  const Timeline *timeline = search->parting.timelines[side];
  unsigned point = search->parting.points[side];
  return point < timeline_end(timeline) ? timeline_step(timeline, point) : NULL;
}

static const char *why_unnamed(PassSearch *search, SideIndex side) {
  const Timeline *timeline = search->parting.timelines[side];
  const Step *step = parting_step(search, side);
  if (!step->id && object_is_for_lto(timeline->points[timeline_end(timeline)].object))
    return "the result changes at link time, where no pass can be followed";
  if (!step->pass)
    return step->stage == PASS_BACK_END
               ? "the result changes in the back end, but in no pass on this function's code"
               : "the result changes in the pipeline, but in no pass on this function's code";
  if (step->stage == PASS_FRONT_END && !search->question.lowered)
    return "the result differs before any pass has run, and no mechanism of the front end says why";
  if (step->stage == PASS_PIPELINE && only_back_ends_differ(search))
    return "the pipelines rewrite it differently, but only the back ends make the difference";
  return NULL;
}

/* The strict build differs from the front end's module in more than the front end's mechanisms. */
static bool add_front_end(PassSearch *search, PassRole role, SideIndex side, GError **error) {
  Timeline *timeline = search->parting.timelines[side];
  Stop stop = {timeline->course.symbol, BMOA_STEPS_FRONT_END, .skip_after = BMOA_STEPS_FRONT_END};
  Point base = {0};
  if (!timeline_try(timeline, search->question.lowered, &stop, &base, error))
    return false;
  g_autoptr(Trial) run = base.run;
  if (!run)
    search->unknown = halt_reasons[timeline->halt];
  else if (parting_runs_differ(&search->parting, side, timeline->points[0].run, run))
    search->unknown = "the result differs before any pass has run, whatever the front end does";
  else
    add_rewrite(search, role, side, 0, base);
  return true;
}

static bool has_changes_by(PassSearch *search, SideIndex side, const char *pass) {
  const Timeline *timeline = search->parting.timelines[side];
  const Point *points = timeline->points;
  for (unsigned i = search->parting.points[side]; i < timeline_end(timeline); i++)
    if (timeline_step(timeline, i)->pass == pass && points[i].run && points[i + 1].run &&
        parting_runs_differ(&search->parting, side, points[i].run, points[i + 1].run))
      return true;
  return false;
}

/* Where both sides leave the common result: the one that does so in an earlier stage, by a pass
 * that changes nothing on the other side. */
static SideIndex leading_side(PassSearch *search) {
  const Step *steps[] = {parting_step(search, BASELINE), parting_step(search, CANDIDATE)};
  if (!steps[BASELINE] || !steps[CANDIDATE])
    return steps[CANDIDATE] ? CANDIDATE : BASELINE;
  if (steps[BASELINE]->stage != steps[CANDIDATE]->stage)
    return steps[CANDIDATE]->stage < steps[BASELINE]->stage ? CANDIDATE : BASELINE;
  return has_changes_by(search, BASELINE, steps[CANDIDATE]->pass) &&
                 !has_changes_by(search, CANDIDATE, steps[BASELINE]->pass)
             ? BASELINE
             : CANDIDATE;
}

static bool name_parting(PassSearch *search, GError **error) {
  SideIndex first = leading_side(search);
  /* The leading side may well do the same as the other in a later stage. */
  const Step *other = parting_step(search, !first);
  bool both_count = other && other->stage == parting_step(search, first)->stage;
  search->unknown = why_unnamed(search, first);
  if (!search->unknown && both_count)
    search->unknown = why_unnamed(search, !first);
  PassRole last = both_count ? PASS_REWRITES_INSTEAD : PASS_REWRITES;
  for (PassRole role = PASS_REWRITES; role <= last && !search->unknown; role++) {
    SideIndex side = role == PASS_REWRITES ? first : !first;
    unsigned point = search->parting.points[side];
    if (point)
      add_rewrite(search, role, side, point, search->parting.timelines[side]->points[point]);
    else if (!add_front_end(search, role, side, error))
      return false;
  }
  if (search->unknown)
    g_array_set_size(search->findings, 0);
  return true;
}

/* `of` is the side whose parting step finds the ground prepared, or would on the other side. */
static bool add_ground(PassSearch *search, PassRole role, SideIndex of, GError **error) {
  Ground found = {0};
  if (!(role == PASS_PREPARES ? ground_prepared : ground_taken)(&search->parting, of, &found,
                                                                error))
    return false;
  if (!found.step)
    return true;
  PassFinding finding = finding_in(search, role, role == PASS_PREPARES ? of : !of, found.step,
                                   found.without, found.with);
  finding.stopped = found.stopped;
  finding.before = g_build_filename(found.stopped->folder, BMOA_STEPS_BEFORE, NULL);
  g_array_append_val(search->findings, finding);
  return true;
}

/* The last finding decides if its side has the other's result without its pass, and only then. */
static bool mark_decider(PassSearch *search) {
  PassFinding *last = &g_array_index(search->findings, PassFinding, search->findings->len - 1);
  const Timeline *other = search->parting.timelines[!last->side];
  const Trial *run =
      other->points[MIN(search->parting.points[!last->side] + 1, timeline_end(other))].run;
  if (pass_role_rewrites(last->role) ||
      parting_runs_differ(&search->parting, last->side, run, last->without) ||
      !parting_runs_differ(&search->parting, last->side, run, last->with))
    return false;
  last->other_run = run;
  return true;
}

/* Where either back end would do the same, the compilers differ in what they hand to it. */
static bool find_decider(PassSearch *search, GError **error) {
  SideIndex side = g_array_index(search->findings, PassFinding, 0).side;
  if (parting_step(search, side)->stage != PASS_BACK_END || !search->crossed[0] ||
      stage_differs(search, PASS_BACK_END))
    return true;
  search->has_ground = true;
  bool acts_alone = search->findings->len == 1;
  const struct {
    PassRole role;
    SideIndex of;
  } tries[] = {{acts_alone ? PASS_PREVENTS : PASS_PREPARES, acts_alone ? side : !side},
               {PASS_PREPARES, side}};
  for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
    if (!add_ground(search, tries[i].role, tries[i].of, error))
      return false;
    if (mark_decider(search))
      break;
  }
  return true;
}

static bool is_followed(const PassSearch *search, SideIndex side) {
  return search->question.courses[side].strict != NULL;
}

static bool survey(PassSearch *search, Halt *halt, GError **error) {
  for (SideIndex side = 0; side < SIDE_COUNT && !*halt; side++) {
    const Course *course = &search->question.courses[side];
    Timeline *timeline = is_followed(search, side) ? timeline_survey(course, error)
                                                   : timeline_without_steps(course->strict_run);
    if (!timeline)
      return false;
    search->parting.timelines[side] = timeline;
    *halt = timeline->halt;
  }
  return true;
}

PassSearch *pass_search(const PassQuestion *question, GError **error) {
  g_autoptr(PassSearch) search = g_new0(PassSearch, 1);
  search->question = *question;
  search->parting.contrast = question->contrast;
  search->findings = g_array_new(FALSE, FALSE, sizeof(PassFinding));
  g_array_set_clear_func(search->findings, finding_clear);
  Halt halt = HALT_NONE;
  if (!survey(search, &halt, error))
    return NULL;
  search->has_effect = !halt && parting_ends_differ(&search->parting);
  bool has_two_sides = is_followed(search, BASELINE) && is_followed(search, CANDIDATE);
  if (search->has_effect &&
      !((!question->crosses || cross(search, error)) &&
        (has_two_sides ? parting_find_later : parting_find)(&search->parting, &halt, error)))
    return NULL;
  if (halt || !search->has_effect)
    search->unknown =
        halt ? halt_reasons[halt] : "with all other code strict, it changes no result";
  bool is_done = (search->unknown || name_parting(search, error)) &&
                 (search->unknown || find_decider(search, error));
  return is_done ? g_steal_pointer(&search) : NULL;
}

static bool add_later_changes(PassSearch *search, SideIndex side, GError **error) {
  Parting *parting = &search->parting;
  const Timeline *timeline = parting->timelines[side];
  unsigned named = parting->points[side];
  Halt halt = HALT_NONE;
  if (!parting_find_later(parting, &halt, error))
    return false;
  /* A later pass may bring the strict result back. The first pair holds all the same. */
  parting->points[side] = named;
  const Point *points = timeline->points;
  for (unsigned i = named + 1; i < timeline_end(timeline); i++)
    if (timeline_step(timeline, i)->pass && points[i].run && points[i + 1].run &&
        parting_runs_differ(parting, side, points[i].run, points[i + 1].run))
      add_rewrite(search, PASS_REWRITES_AGAIN, side, i, points[i]);
  return true;
}

bool pass_search_widen(PassSearch *search, GError **error) {
  if (search->unknown || search->has_ground)
    return true;
  SideIndex side = g_array_index(search->findings, PassFinding, 0).side;
  if (!is_followed(search, !side))
    return add_later_changes(search, side, error) && add_ground(search, PASS_PREPARES, side, error);
  bool acts_alone = search->findings->len == 1;
  return (!acts_alone || add_ground(search, PASS_PREVENTS, side, error)) &&
         add_ground(search, PASS_PREPARES, side, error);
}

void pass_search_free(PassSearch *search) {
  g_array_unref(search->findings);
  for (unsigned i = 0; i <= PASS_STAGES; i++)
    g_clear_pointer(&search->crossed[i], trial_unref);
  parting_clear(&search->parting);
  g_free(search);
}
