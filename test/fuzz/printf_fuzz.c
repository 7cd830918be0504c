/* The formats of the printf family, as the runtime reads them inside a user's program. */
#include "fuzz.h"
#include "observe/formatted.h"
#include "observe/printf_format.h"

/* Zero bits are a valid argument of every type, and these outnumber what any format may take. */
#define TIMES_8(...)                                                                               \
  __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__,       \
      __VA_ARGS__
#define ZEROS TIMES_8(0.0), TIMES_8(TIMES_8(TIMES_8(0L)))

/* These stand in for the rest of the runtime, whose values file would only fill up. */
BmoaSample bmoa_sample_argument(BmoaType type, const void *value) {
  BmoaSample sample = {.type = type};
  memcpy(sample.slot, value, bmoa_type_size(type));
  return sample;
}

BmoaSample bmoa_sample_integer(BmoaType type, uint64_t value) {
  return bmoa_sample_argument(type, &value);
}

BmoaSample bmoa_sample_stored_integer(const void *address, size_t size) {
  g_assert_true(size == 1 || size == 2 || size == 4 || size == 8);
  return bmoa_sample_argument(BMOA_TYPE_SIGNED, address);
}

uint32_t bmoa_series_append(const BmoaSite *site, const BmoaSample *sample, BmoaPlace place) {
  g_assert_true(strlen(site->label) < 2 * sizeof(BmoaWords) && sample->type != BMOA_TYPE_NONE);
  return place.column + 1;
}

void bmoa_formatted_add_text(BmoaLine *line, const char *text, size_t length) {
  bmoa_line_add_text(line, text, length);
}

static void record(const char *format, ...) {
  BmoaLine line = {0};
  va_list arguments;
  va_start(arguments, format);
  bmoa_record_printf(&line, format, arguments);
  va_end(arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *format = g_strndup(size ? (const char *)data : "", size);
  record(format, ZEROS);
  return 0;
}
