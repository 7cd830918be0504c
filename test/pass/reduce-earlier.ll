; A reduction tries returning an earlier value. A function that only stores has none to return.
; RUN: opt -load-pass-plugin %plugin -passes='bmoa-reduce<earlier=0>' -S %s | FileCheck %s
; CHECK:      store double %half, ptr %result
; CHECK-NEXT: ret void
define void @halve(ptr %result, double %x) {
entry:
  %half = fdiv double %x, 2.0
  store double %half, ptr %result
  ret void
}
