/* usage: many-values printed|named|binary COUNT ERROR
 * Puts out COUNT values that are off by ERROR, and a timing that is longer in a repeat. */
#include "stub-shadow.h"

#include <bmoa.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  size_t count = strtoul(argv[2], NULL, 10);
  double error = strtod(argv[3], NULL);
  double *values = malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = 20 + (double)i / 4 + error;
  // Two readings of a real clock can be so close that a third seems to deviate.
  printf("started at %d\n", getenv("BMOA_REPEAT") ? 7300 : 7100 + (int)(error * 1e6));
  typed_start = values;
  typed_end = values + count;
  if (*argv[1] == 'n')
    bmoa_output_doubles("field", values, count);
  else if (*argv[1] == 'b')
    (void)fwrite(values, sizeof *values, count, fopen("field.bin", "w"));
  else
    for (size_t i = 0; i < count; i++)
      printf("field %.6f\n", values[i]);
  free(values);
  return 0;
}
