// Text that only looks like the printout of a value counts.
// RUN: %scratch
// DEFINE: %{build} = -- %fused -I%S/Inputs %s -lm
// RUN: %status 1 %ask --depth mechanism --run './a.out sign' --rel-tolerance 1e-9 %{build}
// RUN: %status 1 %ask --depth mechanism --run './a.out digits' --ignore share %{build}
// RUN: %status 1 %ask --depth mechanism --run './a.out label' --only stdout %{build}
//
// A printout of a last bit does not, however short it is and however often it is copied.
// RUN: %ask --run './a.out copies' --rel-tolerance 1e-9 %{build}
#include "results.h"

int main(int argc, char **argv) {
  int fused = residue() != 0;
  char text[16];
  CASE("sign") printf("offset %c%.3f\n", fused ? '-' : '+', 1.5 + 8 * residue());
  CASE("digits") printf("grade %s\nshare %.6f\n", fused ? "0.2" : "0.1", fused ? 0.2 : 0.1);
  CASE("label") printf(fused ? "done\ndiverged %g\n" : "done\n", 1.5);
  CASE("copies") {
    snprintf(text, sizeof text, "%.2f", 0.125 + 8 * residue());
    printf("first %s\nsecond %s\n", text, text);
  }
}
