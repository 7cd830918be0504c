/* Only one compiler unrolls the loop. It then folds the product and the sum apart. */
#include <stdio.h>
double table[24];
__attribute__((noinline)) void fill(void) {
#if __clang_major__ > 19
#pragma clang loop unroll(full)
#else
#pragma clang loop unroll(disable) vectorize(disable)
#endif
  for (int i = 0; i < 24; i++)
    table[i] = i * 0.1 + 0.7;
}
int main(void) {
  fill();
  for (int i = 0; i < 24; i++)
    printf("entry %a\n", table[i]);
}
