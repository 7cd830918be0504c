#include "passes/timeline.h"

#include "abi/steps.h"
#include "search/minimize.h"

Timeline *timeline_without_steps(Trial *strict_run) {
  Timeline timeline = {.steps = g_array_new(FALSE, FALSE, sizeof(Step)),
                       .points = g_new0(Point, 1)};
  timeline.points[0].run = trial_ref(strict_run);
  return g_memdup2(&timeline, sizeof timeline);
}

void timeline_free(Timeline *timeline) {
  for (unsigned i = 0; i <= timeline_end(timeline); i++)
    g_clear_pointer(&timeline->points[i].run, trial_unref);
  g_free(timeline->points);
  g_array_unref(timeline->steps);
  g_free(timeline);
}

typedef struct {
  unsigned unit;
  const Object *object;
} Replacement;

static bool replace_one(const Side *side G_GNUC_UNUSED, unsigned unit, const void *data,
                        const Object **object, GError **error G_GNUC_UNUSED) {
  const Replacement *replacement = data;
  *object = unit == replacement->unit ? replacement->object : *object;
  return true;
}

/* With passes skipped, or on the other side, the step may never come. */
static bool has_stopped(const Object *object, const Stop *stop) {
  g_autofree char *path = g_build_filename(object->folder, BMOA_STEPS_AFTER, NULL);
  return !stop->after || g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool has_timed_out(const Trial *run) {
  return run && run->status.end == RUN_TIMED_OUT;
}

bool timeline_try(Timeline *timeline, const Plan *plan, const Stop *stop, Point *point,
                  GError **error) {
  const Course *course = &timeline->course;
  *point = (Point){0};
  timeline->halt = deadline_has_passed(course->allowance->deadline) ? HALT_DEADLINE
                   : course->allowance->compiles <= 0               ? HALT_ALLOWANCE
                                                                    : HALT_NONE;
  if (timeline->halt)
    return true;
  course->allowance->compiles--;
  g_autoptr(GError) problem = NULL;
  const Switches *switches = course->strict->switches[course->place.index];
  Replacement replacement = {course->place.index,
                             switches->follow(&course->place, plan, stop, &problem)};
  g_autoptr(Trial) run =
      replacement.object && has_stopped(replacement.object, stop)
          ? side_try(course->strict, &(Variant){replace_one, .data = &replacement}, &problem)
          : NULL;
  if (problem && !error_is(problem, ERROR_TOOL)) {
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
  }
  const Trial *whole = timeline->points[timeline_end(timeline)].run;
  bool is_slow = timeline_end(timeline) && has_timed_out(run) && !has_timed_out(whole);
  timeline->halt = !run ? HALT_BROKEN : is_slow ? HALT_SLOW : HALT_NONE;
  if (!timeline->halt)
    *point = (Point){g_steal_pointer(&run), replacement.object};
  return true;
}

Timeline *timeline_survey(const Course *course, GError **error) {
  g_autoptr(Timeline) timeline = timeline_without_steps(course->strict_run);
  timeline->course = *course;
  Point whole = {0};
  if (!timeline_try(timeline, course->plan, &(Stop){.symbol = course->symbol}, &whole, error))
    return NULL;
  g_autoptr(Trial) run = whole.run;
  if (!run)
    return g_steal_pointer(&timeline);
  g_autofree char *path = g_build_filename(whole.object->folder, BMOA_STEPS_LIST, NULL);
  g_autoptr(GArray) steps = steps_read(path, error);
  if (!steps)
    return NULL;
  g_array_append_vals(timeline->steps, steps->data, steps->len);
  g_array_append_vals(timeline->steps, &(Step){.stage = PASS_BACK_END}, 1);
  unsigned end = timeline_end(timeline);
  timeline->points = g_renew(Point, timeline->points, end + 1);
  memset(timeline->points + 1, 0, end * sizeof(Point));
  timeline->points[end] = (Point){g_steal_pointer(&run), whole.object};
  return g_steal_pointer(&timeline);
}

bool timeline_visit(Timeline *timeline, unsigned point, GError **error) {
  timeline->halt = HALT_NONE;
  if (timeline->points[point].run)
    return true;
  const Course *course = &timeline->course;
  const char *id = timeline_step(timeline, point - 1)->id;
  Stop stop = {course->symbol, id, .skip_after = course->skips_rest ? id : NULL};
  return timeline_try(timeline, course->plan, &stop, &timeline->points[point], error);
}

unsigned timeline_pipeline_end(const Timeline *timeline) {
  unsigned point = 0;
  while (point < timeline_end(timeline) && timeline_step(timeline, point)->stage != PASS_BACK_END)
    point++;
  return point;
}

unsigned timeline_next_tried(const Timeline *timeline, unsigned point) {
  unsigned next = MIN(point + 1, timeline_end(timeline));
  while (!timeline->points[next].run)
    next++;
  return next;
}

/* Only the number of compiles depends on these. */
enum { UNLIKELY = 1, POSSIBLE = 8, LIKELY = 80, EXPECTED = 300 };

static unsigned odds_of_rewrite(const Course *course, const Step *step) {
  if (step->stage == PASS_FRONT_END)
    return course->skips_rest ? EXPECTED : UNLIKELY;
  if (!step->rewrites)
    return UNLIKELY;
  FOR_EACH (const Rewrite, rewrite, course->rewrites)
    if (rewrite->pass == step->pass)
      return EXPECTED;
  if (step->stage == PASS_PIPELINE)
    return POSSIBLE;
  /* The trail cannot see what these do. */
  return g_str_equal(step->pass, BMOA_STEPS_SELECTION) || strstr(step->pass, "Combine") ? LIKELY
                                                                                        : UNLIKELY;
}

static unsigned odds_of_ground(const Step *step) {
  return step->resizes ? POSSIBLE : UNLIKELY + (step->pass != NULL);
}

static long odds_of(const Timeline *timeline, unsigned point, bool rewrites) {
  const Step *step = timeline_step(timeline, point);
  return rewrites ? odds_of_rewrite(&timeline->course, step) : odds_of_ground(step);
}

unsigned timeline_middle(const Timeline *timeline, unsigned from, unsigned to, bool rewrites) {
  long excess = 0; /* of the odds after a point over those before it */
  for (unsigned point = from; point < to; point++)
    excess += odds_of(timeline, point, rewrites);
  unsigned middle = from + 1;
  excess -= 2 * odds_of(timeline, from, rewrites);
  for (; middle + 1 < to; middle++) {
    long next = excess - 2 * odds_of(timeline, middle, rewrites);
    if (labs(next) >= labs(excess))
      break;
    excess = next;
  }
  return middle;
}
