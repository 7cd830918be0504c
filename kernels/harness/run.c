/* Runs a kernel on the inputs that BMOA_CASES names, each after checking its hash. It is built with
 * strict flags, so that a configuration acts on the kernel alone. */
#include "harness/input.h"
#include "kernel.h"

#include <bmoa.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Read by a `kernel` that stands for several. */
size_t kernel_choice;

static _Noreturn void refuse(const char *path, const char *problem) {
  fprintf(stderr, "%s %s\n", path, problem);
  exit(EXIT_FAILURE);
}

static InputHeader *load(const char *path, uint64_t hash) {
  FILE *file = fopen(path, "rb");
  struct stat status;
  if (!file || fstat(fileno(file), &status) != 0)
    refuse(path, "cannot be opened");
  size_t size = (size_t)status.st_size;
  InputHeader *input = malloc(size);
  if (!input || fread(input, 1, size, file) != size)
    refuse(path, "cannot be read");
  fclose(file);
  if (input_hash(input, size) != hash)
    refuse(path, "does not have the hash of the input that was serialized");
  if (size < sizeof *input || input->version != INPUT_VERSION ||
      input->value_size != sizeof(real) || size != sizeof *input + 2 * input->count * sizeof(real))
    refuse(path, "is no input of this program's type");
  return input;
}

static void run_case(const char *name, const char *path, uint64_t hash) {
  InputHeader *input = load(path, hash);
  const real *x = (const real *)(input + 1);
  real result = kernel(input->count, x, x + input->count);
  _Generic(result, float: bmoa_output_float, double: bmoa_output_double)(name, result);

  /* Shows people, and checks that do without the runtime, what went in and what came out. */
  uint64_t bits = 0;
  memcpy(&bits, &result, sizeof result);
  printf("input %016" PRIx64 " result 0x%0*" PRIx64 "\n", hash, (int)(2 * sizeof result), bits);
  free(input);
}

static const char *next_word(void) {
  const char *word = strtok(NULL, " ");
  if (!word)
    refuse(INPUT_ENV_CASES, "needs four words for each case");
  return word;
}

int main(void) {
  const char *setting = getenv(INPUT_ENV_CASES);
  char *cases = setting ? strdup(setting) : NULL;
  if (!cases)
    refuse(INPUT_ENV_CASES, "is not set");
  for (const char *name = strtok(cases, " "); name; name = strtok(NULL, " ")) {
    kernel_choice = strtoul(next_word(), NULL, 10);
    const char *path = next_word();
    run_case(name, path, strtoull(next_word(), NULL, 16));
  }
  free(cases);
  return 0;
}
