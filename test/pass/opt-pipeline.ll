; A pass parameter in opt, on IR without locations. The policy holds for the pipeline that follows.
;
; RUN: printf '[contraction|vectorization]\nfun:named\n' > %t
; RUN: %opt '-passes=bmoa-policy<%t>,default<O2>,verify' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc -fp-contract=fast < %t.ll | FileCheck %s --check-prefix=ASM
; RUN: %opt '-passes=default<O2>' -bmoa-policy=%t -S %s | FileCheck %s
; RUN: %opt '-passes=bmoa-policy<%t>' -S %s | llc -fp-contract=fast | FileCheck %s --check-prefix=ALONE

target triple = "x86_64-unknown-linux-gnu"

; ALONE-LABEL: named:
; ALONE: vmulsd
define internal double @named(double %x) #0 {
  %y = call double @llvm.fmuladd.f64(double %x, double %x, double 2.0)
  ret double %y
}

; CHECK-LABEL: @caller(
; CHECK-NOT: x double>
; CHECK: fmul double
; CHECK-NEXT: @llvm.arithmetic.fence.f64
; CHECK-NEXT: fadd double
; CHECK-NEXT: fmul contract double
; CHECK-NEXT: fadd contract double
; ASM: vmulsd
; ASM: vfmadd
define void @caller(ptr %v, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr double, ptr %v, i64 %i
  %x = load double, ptr %p
  %y = call double @named(double %x)
  %product = fmul contract double %y, 3.0
  %sum = fadd contract double %product, 5.0
  store double %sum, ptr %p
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

attributes #0 = { "target-cpu"="x86-64-v3" }
