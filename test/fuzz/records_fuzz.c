/* Whatever reads a result folder must survive damaged records. Changed bytes would rarely be JSON,
 * so the input is a list of edits to real records: 3 bytes choose a value, and 1 what becomes of
 * it.
 */
#include "audit/audit.h"
#include "fuzz.h"
#include "matrix/findings.h"
#include "records/results.h"
#include "reports/summary.h"
#include "reports/terminal.h"

enum { EDIT_SIZE = 4, MAX_EDITS = 32 };

static const char *const folders[] = {"explained", "studied"};
static const char replacements[] = "[null, true, 0, -1, 9223372036854775807, 1e308, \"\", \"%s%n\","
                                   " \"mixed\", \"0x1p+99999\", [], [[]], [null], {}]";

/* NULL removes the value. Returns true once `countdown` values have been passed. */
static bool replace_value(json_t *parent, size_t *countdown, const json_t *replacement) {
  size_t index = 0;
  const char *key = NULL;
  json_t *child = NULL;
  json_array_foreach (parent, index, child) {
    if ((*countdown)-- == 0)
      return (replacement ? json_array_set_new(parent, index, json_deep_copy(replacement))
                          : json_array_remove(parent, index)) == 0;
    if (replace_value(child, countdown, replacement))
      return true;
  }
  json_object_foreach (parent, key, child) {
    if ((*countdown)-- == 0)
      return (replacement ? json_object_set_new(parent, key, json_deep_copy(replacement))
                          : json_object_del(parent, key)) == 0;
    if (replace_value(child, countdown, replacement))
      return true;
  }
  return false;
}

static void apply_edit(json_t *records, const uint8_t *edit) {
  g_autoptr(json_t) values = json_loads(replacements, 0, NULL);
  size_t uncounted = SIZE_MAX;
  replace_value(records, &uncounted, NULL);
  size_t countdown =
      (size_t)(edit[0] | edit[1] << 8 | edit[2] << 16) % MAX(SIZE_MAX - uncounted, 1);
  replace_value(records, &countdown,
                json_array_get(values, edit[3] % (json_array_size(values) + 1)));
}

static void show(const json_t *records, const char *folder, FILE *stream) {
  g_autoptr(json_t) summary = summary_of(records);
  if (summary)
    terminal_report(stream, records, folder);
  g_autoptr(json_t) findings = findings_of(records);
  if (findings)
    findings_print(stream, findings, folder);
}

static void audit_records(const json_t *records, const char *folder) {
  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
  Audit audit = {folder, records, problems, 0};
  audit_evidence(&audit);
  audit_invariants(&audit);
  audit_metrics(&audit);
  audit_labels(&audit);
  audit_study(&audit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static json_t *originals[G_N_ELEMENTS(folders)];
  if (size == 0 || size > EDIT_SIZE * MAX_EDITS)
    return -1;
  size_t choice = data[0] % G_N_ELEMENTS(folders);
  if (!originals[choice])
    originals[choice] = results_read(folders[choice], NULL);
  g_assert_nonnull(originals[choice]);

  g_autoptr(json_t) records = json_deep_copy(originals[choice]);
  for (size_t at = 1; at + EDIT_SIZE <= size; at += EDIT_SIZE)
    apply_edit(records, data + at);
  FILE *stream = fopen("/dev/null", "we");
  g_assert_nonnull(stream);
  show(records, folders[choice], stream);
  fclose(stream);
  audit_records(records, folders[choice]);
  return 0;
}
