// Under -ffp-contract=fast nothing in the IR shows that the back end will fuse.
// DEFINE: %{trail} = %clang -O2 -g %load -mllvm -bmoa-trail=%t.json -c %s -o %t.o
// RUN: %{trail} --target=x86_64-linux-gnu -mfma -ffp-contract=fast && FileCheck %s < %t.json
// RUN: %{trail} %a64 -ffp-contract=fast && FileCheck %s < %t.json
// RUN: %{trail} --target=x86_64-linux-gnu -ffp-contract=fast && FileCheck %s --check-prefix=NONE < %t.json
// RUN: %{trail} %a64 -ffp-contract=fast-honor-pragmas && FileCheck %s --check-prefix=NONE < %t.json

// CHECK: "after":"fma(a, b, -(c * d))","before":"a * b - c * d","confirmation":"fma"
// CHECK-SAME: "pass":"instruction selection"
// NONE: {{^}}[]{{$}}

#pragma STDC FP_CONTRACT OFF
double difference(double a, double b, double c, double d) { return a * b - c * d; }
