/* Each line is an argument of gcc, which answers questions about its options the fastest. */
#include "capture/call.h"
#include "fuzz.h"

static void ask_everything(const Call *call) {
  FOR_EACH_WORD (word, call) {
    if (word->role == WORD_SOURCE)
      g_strfreev(call_unit_flags(call, word));
    if (word_is_source(word))
      g_free(call_output(call, word));
    g_strfreev(word_link_arguments(word));
  }
  g_free(call_output(call, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* Response files have a fuzzer of their own. */
  if (size == 0 || !data[0] || memchr(data, '@', size))
    return -1;
  g_autofree char *lines = g_strndup((const char *)data, size);
  g_autofree char *text = g_strconcat("gcc\n", lines, NULL);
  g_auto(GStrv) argv = g_strsplit(text, "\n", 0);

  g_autofree char *folder = g_get_current_dir();
  g_autoptr(GError) error = NULL;
  g_autoptr(Call) call = call_parse(argv, folder, (char *[]){NULL}, &error);
  fuzz_check(call != NULL, error);
  if (call)
    ask_everything(call);
  return 0;
}
