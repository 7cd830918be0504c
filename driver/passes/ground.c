#include "passes/ground.h"

typedef struct {
  Parting *parting;
  SideIndex side;
  const Step *target;
  const Trial *result; /* just after the target, with the whole pipeline before it */
  /* So many steps before the target give another result, and that one; as the runs show. */
  unsigned too_few, enough;
  Trial *without, *with;
  bool gave_up;
} Bisection;

static void bisection_clear(Bisection *work) {
  g_clear_pointer(&work->without, trial_unref);
  g_clear_pointer(&work->with, trial_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)

static Timeline *timeline_of(const Bisection *work) {
  return work->parting->timelines[work->side];
}

static bool try_steps(Bisection *work, unsigned taken, GError **error) {
  Timeline *timeline = timeline_of(work);
  Stop stop = {timeline->course.symbol, work->target->id,
               .skip_after = timeline_step(timeline, taken - 1)->id};
  Point tried = {0};
  if (!timeline_try(timeline, timeline->course.plan, &stop, &tried, error))
    return false;
  g_autoptr(Trial) run = tried.run;
  work->gave_up = !run;
  if (work->gave_up)
    return true;
  bool falls_short = parting_runs_differ(work->parting, work->side, run, work->result);
  Trial **kept = falls_short ? &work->without : &work->with;
  g_clear_pointer(kept, trial_unref);
  *kept = g_steal_pointer(&run);
  *(falls_short ? &work->too_few : &work->enough) = taken;
  return true;
}

/* The steps up to `last` since the last known change of the result, and since the code came into
 * the target's function: that it must be inlined there would be no news. */
static void open_range(Bisection *work, unsigned last) {
  const Timeline *timeline = timeline_of(work);
  work->enough = MIN(last, timeline_pipeline_end(timeline));
  while (work->too_few < work->enough &&
         timeline_step(timeline, work->too_few)->symbol != work->target->symbol)
    work->too_few++;
  work->too_few++;
  for (unsigned point = work->too_few; point < work->enough; point++) {
    unsigned next = timeline_next_tried(timeline, point);
    if (timeline->points[point].run && next == point + 1 &&
        parting_runs_differ(work->parting, work->side, timeline->points[point].run,
                            timeline->points[next].run))
      work->too_few = next;
  }
}

/* A step that rewrites would be found too, so it must leave the stopped compile's result alone. */
static bool conclude(Bisection *work, Ground *ground, GError **error) {
  Timeline *timeline = timeline_of(work);
  const Step *step = timeline_step(timeline, work->too_few);
  const Point *ends = &timeline->points[work->too_few];
  if (!step->pass || !parting_runs_differ(work->parting, work->side, work->without, work->with))
    return true;
  if (!timeline_visit(timeline, work->too_few, error) ||
      !timeline_visit(timeline, work->enough, error))
    return false;
  if (ends[0].run && ends[1].run &&
      !parting_runs_differ(work->parting, work->side, ends[0].run, ends[1].run))
    *ground = (Ground){step, g_steal_pointer(&work->without), g_steal_pointer(&work->with),
                       ends[1].object};
  return true;
}

static bool narrow_down(Bisection *work, Ground *ground, GError **error) {
  while (!work->gave_up && work->too_few < work->enough) {
    bool is_one_step = work->too_few + 1 == work->enough;
    if (is_one_step && work->without && work->with)
      return conclude(work, ground, error);
    unsigned taken = !is_one_step
                         ? timeline_middle(timeline_of(work), work->too_few, work->enough, false)
                     : work->without ? work->enough
                                     : work->too_few;
    if (!try_steps(work, taken, error))
      return false;
  }
  return true;
}

bool ground_prepared(Parting *parting, SideIndex side, Ground *ground, GError **error) {
  const Timeline *timeline = parting->timelines[side];
  unsigned point = parting->points[side];
  g_auto(Bisection) work = {parting, side, timeline_step(timeline, point),
                            .result = timeline->points[point + 1].run};
  *ground = (Ground){0};
  open_range(&work, point);
  return narrow_down(&work, ground, error);
}

/* With too few steps the pass would find nothing either, so halving could miss the stretch in which
 * it does. What takes its work away has mostly copied or folded the operations. */
bool ground_taken(Parting *parting, SideIndex side, Ground *ground, GError **error) {
  const Timeline *timeline = parting->timelines[!side];
  const Step *target = timeline_step(parting->timelines[side], parting->points[side]);
  unsigned last = parting->points[!side];
  g_auto(Bisection) work = {parting, !side, target, .result = timeline->points[last].run};
  for (unsigned point = 0; point < last; point++)
    last = timeline_step(timeline, point)->id == target->id ? point : last;
  *ground = (Ground){0};
  open_range(&work, last);
  for (unsigned point = work.enough; point-- > work.too_few && !work.without && !work.gave_up;)
    if (timeline_step(timeline, point)->resizes && !try_steps(&work, point, error))
      return false;
  return !work.without || narrow_down(&work, ground, error);
}
