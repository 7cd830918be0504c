#include <bmoa.h>

int main(void) {
  static const float field[] = {1.5F, 2.5F};
  bmoa_output_double("total energy", 0.1);
  bmoa_output_floats("field", field, 2);
  bmoa_output_float("field", 3.5F);
  bmoa_output_int("steps", -3);
  bmoa_output_long_double("wide", 0.5L);
  bmoa_output_doubles("empty", 0, 0);
  return 0;
}
