#include "passes/parting.h"

void parting_clear(Parting *parting) {
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    g_clear_pointer(&parting->timelines[side], timeline_free);
  g_clear_pointer(&parting->effects, g_hash_table_unref);
}

static bool differ(Parting *parting, const Trial *base, const Trial *changed) {
  if (!parting->effects)
    parting->effects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *key = g_strconcat(base->folder, " ", changed->folder, NULL);
  gpointer differs = NULL;
  if (!g_hash_table_lookup_extended(parting->effects, key, NULL, &differs)) {
    differs = GINT_TO_POINTER(contrast_effect(parting->contrast, base, changed) > 0);
    g_hash_table_insert(parting->effects, g_steal_pointer(&key), differs);
  }
  return differs != NULL;
}

bool parting_runs_differ(Parting *parting, SideIndex side, const Trial *earlier,
                         const Trial *later) {
  return side == BASELINE ? differ(parting, later, earlier) : differ(parting, earlier, later);
}

bool parting_ends_differ(Parting *parting) {
  Timeline *const *both = parting->timelines;
  return differ(parting, both[BASELINE]->points[timeline_end(both[BASELINE])].run,
                both[CANDIDATE]->points[timeline_end(both[CANDIDATE])].run);
}

/* Among the points that have been tried. The strict builds agree. */
static void find_last_common(Parting *parting) {
  const Timeline *baseline = parting->timelines[BASELINE];
  const Timeline *candidate = parting->timelines[CANDIDATE];
  for (unsigned j = timeline_end(candidate) + 1; j-- > 0;)
    for (unsigned i = timeline_end(baseline) + 1; candidate->points[j].run && i-- > 0;) {
      parting->points[BASELINE] = i;
      parting->points[CANDIDATE] = j;
      if (baseline->points[i].run &&
          !differ(parting, baseline->points[i].run, candidate->points[j].run))
        return;
    }
}

static bool has_two_timelines(const Parting *parting) {
  return timeline_end(parting->timelines[BASELINE]) && timeline_end(parting->timelines[CANDIDATE]);
}

static bool halve(Timeline *timeline, unsigned from, Halt *halt, GError **error) {
  unsigned middle = timeline_middle(timeline, from, timeline_next_tried(timeline, from), true);
  bool visited = timeline_visit(timeline, middle, error);
  *halt = timeline->halt;
  return visited;
}

static bool is_open(const Timeline *timeline, unsigned point) {
  return timeline_next_tried(timeline, point) > point + 1;
}

bool parting_find(Parting *parting, Halt *halt, GError **error) {
  *halt = HALT_NONE;
  /* If the pipelines end with the same result, nothing that they rewrote matters. */
  for (SideIndex side = 0; has_two_timelines(parting) && side < SIDE_COUNT && !*halt; side++) {
    Timeline *timeline = parting->timelines[side];
    if (!timeline_visit(timeline, timeline_pipeline_end(timeline), error))
      return false;
    *halt = timeline->halt;
  }
  while (!*halt) {
    find_last_common(parting);
    SideIndex side = is_open(parting->timelines[CANDIDATE], parting->points[CANDIDATE]);
    if (!is_open(parting->timelines[side], parting->points[side]))
      break;
    if (!halve(parting->timelines[side], parting->points[side], halt, error))
      return false;
  }
  return true;
}

/* The start of the first stretch after the parting that holds a change; or else 0. */
static unsigned later_change(Parting *parting, SideIndex side) {
  const Timeline *timeline = parting->timelines[side];
  unsigned point = parting->points[side];
  unsigned end = timeline_end(timeline);
  if (has_two_timelines(parting) &&
      (parting->points[BASELINE] < timeline_pipeline_end(parting->timelines[BASELINE]) ||
       parting->points[CANDIDATE] < timeline_pipeline_end(parting->timelines[CANDIDATE])))
    end = timeline_pipeline_end(timeline);
  for (unsigned next = 0; point < end; point = next) {
    next = timeline_next_tried(timeline, point);
    if (next > point + 1 &&
        parting_runs_differ(parting, side, timeline->points[point].run, timeline->points[next].run))
      return point;
  }
  return 0;
}

bool parting_find_later(Parting *parting, Halt *halt, GError **error) {
  for (Halt of_extras = HALT_NONE; !of_extras;) {
    if (!parting_find(parting, halt, error))
      return false;
    SideIndex side = later_change(parting, CANDIDATE) ? CANDIDATE : BASELINE;
    unsigned from = *halt ? 0 : later_change(parting, side);
    if (!from)
      break;
    if (!halve(parting->timelines[side], from, &of_extras, error))
      return false;
  }
  return true;
}

/* The first point from which the result is known to stay as it is at `last`. */
static unsigned start_of_result(Parting *parting, SideIndex side, unsigned last) {
  const Point *points = parting->timelines[side]->points;
  unsigned start = last;
  for (unsigned point = last; point-- > 0;) {
    if (points[point].run &&
        parting_runs_differ(parting, side, points[point].run, points[last].run))
      break;
    start = points[point].run ? MAX(point, 1) : start;
  }
  return start;
}

bool parting_find_preparation(Parting *parting, SideIndex side, unsigned point,
                              Preparation *preparation, GError **error) {
  Timeline *timeline = parting->timelines[side];
  const Course *course = &timeline->course;
  Trial *rewritten = timeline->points[point + 1].run;
  unsigned enough = MIN(point, timeline_pipeline_end(timeline));
  *preparation = (Preparation){0};
  if (!timeline_visit(timeline, enough, error))
    return false;
  unsigned too_few = timeline->halt ? enough : start_of_result(parting, side, enough);
  g_autoptr(Trial) with = NULL;
  g_autoptr(Trial) without = NULL;
  while (too_few < enough && (too_few + 1 < enough || !without || !with)) {
    unsigned taken = too_few + 1 < enough ? timeline_middle(timeline, too_few, enough, false)
                     : without            ? enough
                                          : too_few;
    Stop stop = {course->symbol, timeline_step(timeline, point)->id,
                 .skip_after = timeline_step(timeline, taken - 1)->id};
    Point tried = {0};
    if (!timeline_try(timeline, course->plan, &stop, &tried, error))
      return false;
    if (!tried.run)
      return true;
    bool falls_short = parting_runs_differ(parting, side, tried.run, rewritten);
    Trial **kept = falls_short ? &without : &with;
    g_clear_pointer(kept, trial_unref);
    *kept = tried.run;
    *(falls_short ? &too_few : &enough) = taken;
  }
  if (too_few < enough && timeline_step(timeline, too_few)->pass &&
      parting_runs_differ(parting, side, without, with))
    *preparation = (Preparation){timeline_step(timeline, too_few), g_steal_pointer(&without),
                                 g_steal_pointer(&with)};
  return true;
}
