/* What the fuzzers share. Each runs in a scratch folder that ctest or the user gives it. */
#pragma once

#include "support/base.h"

#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike write_text, this does not wait for the disk. */
static inline void fuzz_write(const char *name, const void *data, size_t size) {
  FILE *file = fopen(name, "we");
  g_assert_nonnull(file);
  g_assert_true(fwrite(size ? data : "", 1, size, file) == size && fclose(file) == 0);
}

/* For inputs that name files: without slashes, the names stay in the scratch folder. */
static inline char *fuzz_local_text(const uint8_t *data, size_t size) {
  return g_strdelimit(g_strndup(size ? (const char *)data : "", size), "/", '_');
}

/* A parser gives a result or a message, never both or neither. */
static inline void fuzz_check(bool succeeded, const GError *error) {
  g_assert_true(succeeded == (error == NULL));
}
