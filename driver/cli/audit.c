#include "audit/audit.h"

#include "cli/commands.h"
#include "records/results.h"
#include "support/style.h"

#include <sys/stat.h>

enum { SHOWN_PROBLEMS = 20 };

int command_audit(int argc, char **argv, GError **error) {
  gboolean rerun = FALSE;
  g_autofree char *unpack_to = NULL;
  const GOptionEntry entries[] = {
      OPTION_FLAG("rerun", &rerun, "Also run the recorded command again, and compare"),
      OPTION_TEXT("unpack", &unpack_to, "FOLDER", "Leave the packed runs in this new folder"),
      G_OPTION_ENTRY_NULL};
  if (!parse_options(&argc, &argv, entries, "DIR",
                     "Recomputes every metric and label of a result folder from its evidence.",
                     "bmoa audit bmoa-out", error) ||
      (argc != 2 && !fail(error, "name one result folder, as in: bmoa audit bmoa-out")))
    return STATUS_TROUBLE;
  g_autoptr(json_t) records = results_read(argv[1], error);
  if (!records || (json_array_size(records) == 0 && !fail(error, "%s holds no records", argv[1])))
    return STATUS_TROUBLE;

  if (unpack_to && mkdir(unpack_to, 0777) != 0 &&
      !fail_with_errno(error, "cannot create %s", unpack_to))
    return STATUS_TROUBLE;

  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
  g_auto(Audit) audit = {
      .directory = argv[1], .records = records, .problems = problems, .unpack_to = unpack_to};
  audit_evidence(&audit);
  audit_invariants(&audit);
  audit_metrics(&audit);
  audit_labels(&audit);
  audit_amplifiers(&audit);
  audit_study(&audit);
  /* A seal says only that something changed, so it comes after all that can say what. */
  if (problems->len == 0)
    audit_seals(&audit);
  if (rerun && problems->len == 0 && !audit_rerun(&audit, error))
    return STATUS_TROUBLE;

  for (guint i = 0; i < MIN(problems->len, SHOWN_PROBLEMS); i++)
    styled(stdout, STYLE_PLAIN, "%s\n", (const char *)problems->pdata[i]);
  if (problems->len) {
    styled(stdout, STYLE_BAD, "audit failed: ");
    styled(stdout, STYLE_PLAIN, "%u %s\n", problems->len,
           problems->len == 1 ? "problem" : "problems");
    return STATUS_DIFFERENT;
  }
  styled(stdout, STYLE_GOOD, "audit passed: ");
  styled(stdout, STYLE_PLAIN, "%u of %zu records recomputed from their runs%s\n", audit.recomputed,
         json_array_size(records), rerun ? ", and all confirmed by a rerun" : "");
  return STATUS_SAME;
}
