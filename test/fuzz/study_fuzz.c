/* The files that `matrix --study` reads. */
#include "fuzz.h"
#include "matrix/design.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = fuzz_local_text(data, size);
  fuzz_write("my.study", text, strlen(text));
  g_autoptr(GError) error = NULL;
  g_autoptr(Design) design =
      design_new(&(DesignRequest){.studies = (char *[]){"my.study", NULL}}, &error);
  fuzz_check(design != NULL, error);
  if (design)
    json_decref(design_to_json(design));
  return 0;
}
