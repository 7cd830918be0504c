/* In `puts(converged ? OK : BAD)`, both strings may differ between the sides, and still be a
 * result. A literal describes the build only if what the program computes has no say in its being
 * put out:
 * - it is put out alike when the same source gets the other side's flags, and
 * - the other side puts out its counterpart alike, if it has one. */
#include "repeats/description.h"

#include "repeats/marked_build.h"

static GArray *tags_of(const Trial *trial, bool only_with_counterpart) {
  GArray *tags = marks_put_out(trial->observation);
  guint kept = 0;
  FOR_EACH (const guint16, tag, tags)
    if (*tag % 2 || !only_with_counterpart)
      g_array_index(tags, guint16, kept++) = *tag;
  return g_array_set_size(tags, kept);
}

/* Notes the tags that two runs put out otherwise, and returns whether there are any. */
static bool find_results(const Trial *a, const Trial *b, bool only_with_counterpart,
                         bool is_result[TAG_COUNT]) {
  if (!a || !b)
    return false;
  g_autoptr(GArray) first = tags_of(a, only_with_counterpart);
  g_autoptr(GArray) second = tags_of(b, only_with_counterpart);
  long surplus[TAG_COUNT] = {0};
  FOR_EACH (const guint16, tag, first)
    surplus[*tag]++;
  FOR_EACH (const guint16, tag, second)
    surplus[*tag]--;
  bool found = false;
  for (unsigned tag = 0; tag < TAG_COUNT; tag++)
    if (surplus[tag])
      found = is_result[tag] = true;
  if (found || observation_is_concurrent(a->observation))
    return found;
  for (guint i = 0; i < first->len; i++) {
    guint16 tags[] = {g_array_index(first, guint16, i), g_array_index(second, guint16, i)};
    if (tags[0] != tags[1])
      found = is_result[tags[0]] = is_result[tags[1]] = true;
  }
  return found;
}

/* A marked integer may be a size or a count of steps, and break the program or change its course.
 */
static bool integers_only_describe(const Trial *plain, const Trial *without,
                                   const MarkedRuns *with) {
  bool changed[TAG_COUNT];
  return with->own && run_status_equal(&with->own->status, &plain->status) &&
         !find_results(without, with->own, false, changed) &&
         (!with->crossed || marked_integers_agree(plain->observation, with->own->observation,
                                                  with->crossed->observation));
}

static bool mark_strings(const SideBuild *const sides[2], Trial *const plain[2],
                         const bool *is_result, MarkedRuns runs[2], GError **error) {
  for (int side = 0; side < 2; side++) {
    marked_runs_clear(&runs[side]);
    if (plain[side]->status.end != RUN_TIMED_OUT &&
        !marked_build_try(sides[side], sides[!side], (MarkRules){.is_result = is_result},
                          &runs[side], error))
      return false;
  }
  return true;
}

static bool mark_sides(const SideBuild *const sides[2], Trial *const plain[2],
                       MarkedRuns strings[2], Trial *marked[2], GError **error) {
  bool is_result[TAG_COUNT] = {false};
  if (!mark_strings(sides, plain, is_result, strings, error))
    return false;
  bool has_results = find_results(strings[0].own, strings[1].own, true, is_result);
  for (int side = 0; side < 2; side++)
    has_results |= find_results(strings[side].own, strings[side].crossed, false, is_result);
  if (has_results && !mark_strings(sides, plain, is_result, strings, error))
    return false;
  for (int side = 0; side < 2; side++) {
    g_auto(MarkedRuns) all = {0};
    if (plain[side]->status.end != RUN_TIMED_OUT &&
        !marked_build_try(sides[side], sides[!side], (MarkRules){true, is_result, 0}, &all, error))
      return false;
    MarkedRuns *best =
        integers_only_describe(plain[side], strings[side].own, &all) ? &all : &strings[side];
    marked[side] = g_steal_pointer(&best->own);
  }
  return true;
}

bool description_find(const SideBuild *const sides[2], Trial *const plain[2], Trial *marked[2],
                      GError **error) {
  MarkedRuns strings[2] = {0};
  bool done = mark_sides(sides, plain, strings, marked, error);
  marked_runs_clear(&strings[0]);
  marked_runs_clear(&strings[1]);
  return done;
}
