#include <Eigen/Core>
#include <cstdio>

static float total_weight(const Eigen::VectorXf &weights) {
  return weights.sum();
}

int main(int argc, char **) {
  Eigen::VectorXf weights(4000 * argc);
  for (int i = 0; i < weights.size(); ++i)
    weights[i] = float(i * i % 1013 - 506) / 971.0f;
  std::printf("weight %.9g\n", total_weight(weights));
}

// REQUIRES: avx512
// RUN: %scratch
// RUN: %deviates --baseline=-march=x86-64-v3 -- %clangxx -O2 -march=x86-64-v4 -I/usr/include/eigen3 %s > answer.json
// RUN: %answer answer.json | FileCheck %s
// RUN: jq -e '.culprits | tostring | test("total_weight")' answer.json
// RUN: bmoa audit bmoa-out
// CHECK: different-code: improvement
