/* What a program puts out if the compile of one unit stops after so many of its steps. A point is
 * such a number: 0 stands for the strict build, and the last for the whole compile. */
#pragma once

#include "passes/steps.h"
#include "switches/side.h"

/* What one file may still cost. */
typedef struct {
  int compiles;
  gint64 deadline;
} CompileAllowance;

typedef enum {
  HALT_NONE,
  HALT_ALLOWANCE, /* no compile is left */
  HALT_DEADLINE,
  HALT_BROKEN, /* a stopped compile, or its link, has failed, or has not come to its step */
  HALT_SLOW    /* its run has timed out, which the whole compile's does not */
} Halt;

/* One unit of one side. */
typedef struct {
  Workplace place;
  const Side *strict; /* gives the other units, and the link */
  Trial *strict_run;
  const Plan *plan;
  const char *symbol;     /* NULL for all functions */
  const GArray *rewrites; /* of Rewrite, or NULL: the trail only tells where to look first */
  /* Passes can change the result without any permission, so none may run after a stop. */
  bool skips_rest;
  CompileAllowance *allowance;
} Course;

typedef struct {
  Trial *run; /* NULL until it has been tried */
  const Object *object;
} Point;

typedef struct {
  Course course;
  GArray *steps; /* of Step. The last is the rest of the back end, and has no id. */
  Point *points; /* one more than there are steps */
  Halt halt;     /* why the last try gave no run */
} Timeline;

/* Of a side that is strict, or that does nothing to the function. It has only the point 0. */
Timeline *timeline_without_steps(Trial *strict_run);
/* Compiles and runs the whole. If that halts, it has no steps. */
Timeline *timeline_survey(const Course *course, GError **error);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Pays for a compile, and runs it. Where that halts, the point has no run, and it is no error. */
bool timeline_try(Timeline *timeline, const Plan *plan, const Stop *stop, Point *point,
                  GError **error);
/* The same for one of its own points, unless that has been tried. */
bool timeline_visit(Timeline *timeline, unsigned point, GError **error);

static inline unsigned timeline_end(const Timeline *timeline) {
  return timeline->steps->len;
}
/* The step that leads on from `point`. */
static inline const Step *timeline_step(const Timeline *timeline, unsigned point) {
  return &g_array_index(timeline->steps, Step, point);
}
/* The point between the pipeline and the back end. */
unsigned timeline_pipeline_end(const Timeline *timeline);
/* The next that has been tried; or the end itself. */
unsigned timeline_next_tried(const Timeline *timeline, unsigned point);
/* A point between the two that halves the odds of where a change lies, which is a rewrite if it
 * `rewrites`. */
unsigned timeline_middle(const Timeline *timeline, unsigned from, unsigned to, bool rewrites);
