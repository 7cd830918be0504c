#include <bmoa.h>

int main(void) {
  bmoa_output_double("answer to everything", 42);
  return 0;
}
