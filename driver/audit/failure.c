/* Reads the cited runs again for what the program's record quotes from them. */
#include "compare/failure.h"
#include "audit/audit.h"

bool audit_failure(Audit *audit, const json_t *program, GError **error) {
  if (!record_context(program, "failure"))
    return true;
  g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
  const json_t *cured = record_evidence(program, "cured");
  g_autoptr(Comparator) comparator = audit_open_comparator(audit, program, error);
  if (!comparator || !audit_open_run(audit, record_evidence(program, "base"), runs, error) ||
      !audit_open_run(audit, record_evidence(program, "changed"), runs, error) ||
      (cured && !audit_open_run(audit, cured, runs, error)))
    return false;
  g_autoptr(json_t) failure =
      !comparator_ends_differ(comparator, runs->pdata[0], runs->pdata[1])
          ? json_null()
          : failure_describe(runs->pdata[0], runs->pdata[1], cured ? runs->pdata[2] : NULL);
  g_autoptr(json_t) tests = failure_changed_tests(runs->pdata[0], runs->pdata[1]);
  audit_expect_text(audit, program, "context.goal", record_context(program, "goal"),
                    goal_names[comparator_goal(comparator)]);
  audit_expect(audit, program, "context.failure", record_context(program, "failure"), failure);
  audit_expect(audit, program, "context.changed_tests", record_context(program, "changed_tests"),
               tests);
  return true;
}
