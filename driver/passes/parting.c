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
