#include "snapshot/behaviour.h"

const char *const coverage_names[COVERAGE_KINDS] = {"part", "floating", "all"};

Coverage coverage_named(const char *name) {
  Coverage coverage = COVERS_ALL;
  while (coverage > COVERS_PART && g_strcmp0(name, coverage_names[coverage]) != 0)
    coverage--;
  return coverage;
}

static json_t *miss_of(const Flag *flag) {
  static const char *const texts[] = {
      [GOAL_OPERATION] = "no input runs an operation",
      [GOAL_OUTCOME] = "no input takes a comparison the other way",
      [GOAL_TIE] = "no input ties a comparison",
      [GOAL_INTEGER_OUTCOME] = "no input takes a comparison of integers the other way",
      [GOAL_INTEGER_TIE] = "no input ties a comparison of integers"};
  return json_pack("{ss so si}", "what", texts[flag->goal], "file", json_text(flag->place.file),
                   "line", flag->place.line);
}

static bool has_entered(const Call *call, const Routine *callee) {
  bool entered = false;
  FOR_EACH (const guint32, flag, callee->flags->len ? call->flags : NULL)
    entered |= *flag - g_array_index(callee->flags, CallFlags, 0).first <
               g_array_index(callee->flags, CallFlags, 0).count;
  return entered;
}

void behaviour_add_coverage(json_t *answer, const Call *call) {
  const Program *program = call->routine->program;
  const Flag *gravest = NULL;
  FOR_EACH (const CallFlags, range, call->routine->flags) {
    for (guint32 number = range->first; number < range->first + range->count; number++) {
      const Flag *flag = &g_array_index(image_layout(program->image)->flags, Flag, number);
      if (!hashes_contain(call->flags, number) && (!gravest || flag->goal < gravest->goal))
        gravest = flag;
    }
  }
  Coverage coverage = !gravest                   ? COVERS_ALL
                      : gravest->goal > GOAL_TIE ? COVERS_FLOATING
                                                 : COVERS_PART;
  if (call->signature->gap) {
    coverage = COVERS_PART;
    json_object_set_new(
        answer, "missed",
        json_pack("{so}", "what", json_sprintf("inputs leave out %s", call->signature->gap)));
  } else if (gravest) {
    json_object_set_new(answer, "missed", miss_of(gravest));
  }
  json_t *entered = json_object();
  for (guint i = 0; i < call->routine->callees->len; i++)
    if (has_entered(call, program_find(program, call->routine->callees->pdata[i])))
      json_object_set_new(entered, call->routine->callees->pdata[i], json_true());
  json_object_set_new(answer, "entered", entered);
  json_object_set_new(answer, note_names[NOTE_COVERAGE], json_string(coverage_names[coverage]));
}
