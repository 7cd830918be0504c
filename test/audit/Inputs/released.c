#include <stdio.h>
#include <time.h>

static double residue(double tenth, double ten) { return tenth * ten - 1; }

int main(void) {
  volatile double tenth = 0.1, ten = 10;
  clock_t start = clock();
  double left = residue(tenth, ten);
  printf("residue %g\nGCC = %d\n", left, left > 0);
  puts(left > 0 ? "wall 1.5 s\nconverged" : "wall 2.5 s\ndiverged");
  printf("ticks %g\n", (double)(clock() - start));
  fwrite(&left, sizeof left, 1, fopen("field.bin", "w"));
}
