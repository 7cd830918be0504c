/* The text or bytes that two runs printed, with a form feed between them. */
#include "run_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
  if (!feed)
    return -1;
  size_t first = (size_t)(feed - data);
  g_autoptr(Observation) a = fuzz_run("a", "stdout", data, first);
  g_autoptr(Observation) b = fuzz_run("b", "stdout", feed + 1, size - first - 1);
  g_assert_true(a && b);
  fuzz_compare(a, b);
  return 0;
}
