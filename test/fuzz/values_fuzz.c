/* The file that an observed process leaves, compared with an intact one. */
#include "compare/values_file.h"
#include "run_folder.h"

#define NAME "values/" BMOA_VALUES_PREFIX "1"

/* The driver maps the file; only on the heap does the sanitizer see a read past its end. */
static void read_every_value(const uint8_t *data, size_t size) {
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_autoptr(Process) process = process_parse(bytes, true, NULL);
  for (guint i = 0; process && i < process->series->len; i++) {
    const Series *series = process->series->pdata[i];
    for (size_t index = 0; index < series->count; index++)
      series_element(series, index);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Observation *intact;
  if (!intact) {
    g_autofree char *seed = NULL;
    size_t length = 0;
    g_assert_true(g_file_get_contents("corpus/seed", &seed, &length, NULL));
    intact = fuzz_run("intact", NAME, seed, length);
    g_assert_true(intact && observation_has_runtime(intact));
  }
  read_every_value(data, size);
  g_autoptr(Observation) run = fuzz_run("run", NAME, data, size);
  if (run)
    fuzz_compare(intact, run);
  return 0;
}
