/* A stored snapshot or gate.txt. A snapshot that was read is written in a form that reads the same.
 */
#include "fuzz.h"
#include "snapshot/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_write("gate.txt", data, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(Settings) settings = settings_read(".", &error);
  fuzz_check(settings != NULL, error);
  if (settings)
    any_glob_matches_source(settings->lists[LIST_FILES], "src/solver.c");

  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  g_autoptr(Snapshot) snapshot = snapshot_parse(text, NULL);
  if (!snapshot)
    return 0;
  g_free(snapshot_key(snapshot));
  g_autofree char *written = snapshot_format(snapshot, TEXT_WHOLE);
  g_autoptr(Snapshot) again = snapshot_parse(written, NULL);
  g_assert_nonnull(again);
  g_autofree char *rewritten = snapshot_format(again, TEXT_WHOLE);
  g_assert_cmpstr(written, ==, rewritten);
  return 0;
}
