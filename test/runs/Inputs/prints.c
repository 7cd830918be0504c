#include "sum.h"

#include <stdio.h>

int main(void) {
  printf("lost %g\n", lost(1));
}
