// Outputs that are never printed: values named through bmoa.h, and a function's results.
// The input comes from a pipe, and every run gets it.
//
// RUN: %scratch
// DEFINE: %{explain} = %status 1 bmoa explain --json --depth function
// RUN: echo 0.1 | %{explain} --stdin - -- %fused %s > header.json
// RUN: jq -e '(.culprits | map(.function)) == ["kept"] and .arrays[0].counts.improvement == 2' header.json
// RUN: echo 0.1 > input
// RUN: %{explain} --return dropped -- %fused %s < input > return.json
// RUN: jq -e '(.culprits | map(.function) | sort) == ["dropped", "kept"]' return.json
#include <bmoa.h>
#include <stdio.h>

static double kept(double x, double y) { return x * y - 1; }
static double dropped(double x) { return x * 30 - 3; }

int main(void) {
  double x = 0;
  if (scanf("%lf", &x) != 1)
    return 1;
  const double results[] = {kept(x, 10), kept(x, 8), kept(x / 2, 20)};
  bmoa_output_doubles("results", results, 3);
  dropped(x);
  return 0;
}
