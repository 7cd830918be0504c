// An integer that goes into a string counts only if the string is put out.
// RUN: %scratch
// DEFINE: %{build} = -- %clangxx -O1 -march=x86-64-v3 -I%S/Inputs %s
// RUN: %ask --run './a.out unused' %{build} | jq -e '.compared == 3'
// RUN: %status 1 %ask --depth mechanism --run './a.out used' %{build} > answer
// RUN: jq -e '[.outputs[].id] == ["worker", "queue", "stdout:3"] and .compared >= 3' answer
#include "results.h"

#include <sstream>

int main(int argc, char **argv) {
  int fused = residue() != 0;
  char name[32], bare[32];
  snprintf(name, sizeof name, "worker %d", 10 + fused);
  snprintf(bare, sizeof bare, "%d", 20 + fused);
  std::ostringstream stream;
  stream << "queue " << 30 + fused;
  CASE("used") printf("%s\n%s\n%s\n", name, stream.str().c_str(), bare);
  puts("done");
}
