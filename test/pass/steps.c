// A compile that is stopped after a step makes none of the later rewrites, and all earlier ones.
// RUN: rm -rf %t && mkdir -p %t && cd %t
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -O2 -mfma -ffast-math -S -o - %s
// DEFINE: %{follow} = %{compile} -fplugin=%plugin -fpass-plugin=%plugin -Rpass=bmoa-locations \
// DEFINE:   -mllvm -bmoa-steps=. -mllvm -bmoa-steps-function=f

// RUN: %{compile} | grep -E '^\s+v' > plain && %{follow} | grep -E '^\s+v' | diff plain -
// RUN: FileCheck %s --check-prefix=LIST < steps.jsonl
// LIST: "id":"front end"
// LIST: "argument":"instcombine","id":"InstCombine#1@f",{{.*}}"rewrites":true
// LIST: "id":"end of the pipeline"
// LIST: "id":"x86-isel#1@f","pass":"instruction selection"
// LIST: "id":"machine-combiner#1@f"

// RUN: %{follow} -mllvm '-bmoa-stop-after=front end' | FileCheck %s --check-prefix=STRICT
// STRICT: vdivss
// RUN: %{follow} -mllvm '-bmoa-stop-after=InstCombine#1@f' | FileCheck %s --check-prefix=APART
// APART-NOT: {{vdiv|vfmadd}}
// APART: vmulss
// APART-NOT: {{vdiv|vfmadd}}
// RUN: grep 'fdiv fast.*; steps.c:' before.txt && not grep fdiv after.txt
// RUN: %{follow} -mllvm '-bmoa-stop-after=x86-isel#1@f' > selected && grep vfmadd selected
// RUN: grep -E '^\s+v' selected | not diff plain -
// RUN: %{follow} -mllvm '-bmoa-stop-after=machine-combiner#1@f' | grep -E '^\s+v' | diff plain -

float f(float a, float b, float c, float d, float e) {
  return a / 3 + b + c + d + e;
}
