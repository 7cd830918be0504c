// Counts of cycles and fixed addresses differ between builds, and are no results.
// RUN: %scratch
// DEFINE: %{build} = -- %clang -O2 -ffast-math -I%S/Inputs %s -lm
// RUN: %ask --run './a.out cycles' %{build} | jq -e 'any(.set_aside[]; .id == "cycles")'
// RUN: %ask --run './a.out address' %{build} -no-pie | jq -e 'any(.set_aside[]; .id == "stdout:2")'
// RUN: bmoa audit bmoa-out
// RUN: %status 1 %ask --depth mechanism --run './a.out address sum' %{build} -no-pie -fuse-ld=lld \
// RUN:   | jq -e '[.outputs[].id] == ["sum"]'
#include "results.h"

#include <x86intrin.h>

int main(int argc, char **argv) {
  static int slot;
  printf("sum %g\n", argc > 2 ? compensated(100000) : 1.5);
  /* So coarse that only a slow count changes it. */
  CASE("cycles") printf("cycles %llu\n", (__rdtsc() >> 36) * 100 + drops_compensation());
  CASE("address") printf("code at %p\nslot %lu\n", (void *)drops_compensation, (unsigned long)&slot);
}
