// The values that GoogleTest compares are outputs, also where the assertion holds.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %status 1 bmoa explain --json --depth mechanism --reference wide \
// RUN:   -- %clangxx -O1 -march=x86-64-v3 -ffp-contract=fast %s -lgtest_main -lgtest > answer
// RUN: jq -e '[.outputs[] | select(.outcome == "improvement").id] == ["residue()", "2 * residue()"]' answer
// RUN: jq -e '.deviating <= .compared and all(.set_aside[]; .reason != "spread")' answer
#include <gtest/gtest.h>

static double residue() {
  volatile double tenth = 0.1, ten = 10;
  return tenth * ten - 1;
}

TEST(Residue, IsZero) {
  EXPECT_DOUBLE_EQ(residue(), 0.0);
  EXPECT_NEAR(0.0, 2 * residue(), 1e-9);
}
