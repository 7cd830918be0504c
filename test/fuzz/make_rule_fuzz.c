/* The rules that -MD writes, from which the cache learns what a compile has read. */
#include "fuzz.h"
#include "variants/inputs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Store *store;
  if (!store)
    store = store_open("store", NULL);
  g_assert_nonnull(store);

  g_autofree char *rule = fuzz_local_text(data, size);
  fuzz_write("rule", rule, strlen(rule));
  g_autofree char *folder = g_get_current_dir();
  const Unit unit = {.directory = folder, .source = "a.c", .flags = (char *[]){"-I", ".", NULL}};
  g_autoptr(json_t) inputs = inputs_record(store, &unit, "rule", NULL);
  g_assert_nonnull(inputs);
  /* A file that does not exist must never count as unchanged. */
  if (inputs_unchanged(store, &unit, inputs))
    g_assert_nonnull(strstr(rule, "rule"));
  return 0;
}
