/* Whatever reads a result folder must survive damaged records. Changed bytes would rarely be JSON,
 * so the input is a list of edits to real records: 3 bytes choose a value, and 1 what becomes of
 * it.
 */
#include "audit/audit.h"
#include "fuzz.h"
#include "records/results.h"
#include "reports/html.h"
#include "reports/sarif.h"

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

static void report_records(const json_t *records) {
  FILE *file = fopen("records.jsonl", "we");
  g_assert_nonnull(file);
  for (size_t i = 0; i < json_array_size(records); i++) {
    json_dumpf(json_array_get(records, i), file, JSON_ENCODE_ANY);
    fputc('\n', file);
  }
  fclose(file);
  g_autoptr(GError) error = NULL;
  g_autoptr(Answer) answer = answer_read(".", &error);
  fuzz_check(answer != NULL, error);
  if (!answer)
    return;
  g_free(answer_text(answer));
  g_free(html_report(answer, ".", NULL));
  g_free(sarif_report(answer, NULL));
}

static void audit_records(const json_t *records, const char *folder) {
  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
  g_auto(Audit) audit = {.directory = folder, .records = records, .problems = problems};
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
  report_records(records);
  audit_records(records, folders[choice]);
  return 0;
}
