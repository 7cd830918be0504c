/* Words that were read from a response file come back the same when they are written to one. */
#include "capture/words.h"
#include "fuzz.h"

static GStrv expand(const char *text) {
  fuzz_write("flags", text, strlen(text));
  g_autofree char *folder = g_get_current_dir();
  g_autoptr(GError) error = NULL;
  GStrv words = words_expand((char *[]){"@flags", NULL}, folder, &error);
  fuzz_check(words != NULL, error);
  return words;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = fuzz_local_text(data, size);
  g_auto(GStrv) words = expand(text);
  if (!words)
    return 0;
  g_autoptr(GString) escaped = g_string_new(NULL);
  for (char **word = words; *word; word++) {
    for (const char *byte = *word; *byte; byte++)
      g_string_append_c(g_string_append_c(escaped, '\\'), *byte);
    g_string_append_c(escaped, '\n');
  }
  g_auto(GStrv) again = expand(escaped->str);
  g_assert_true(again && g_strv_equal((const char **)words, (const char **)again));
  return 0;
}
