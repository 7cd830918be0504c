; RUN: %opt -passes='print<bmoa-summary>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines
; RUN: %opt -passes='function(print<bmoa-summary>)' -disable-output %s 2>&1 | FileCheck %s --match-full-lines
target triple = "aarch64-unknown-linux-gnu"

; CHECK-LABEL: function counted
; CHECK-NEXT:    denormal-fp-math: preserve-sign
; CHECK-NEXT:    fma-instructions: yes
; CHECK-NEXT:    processor: aarch64
; CHECK-NEXT:    counts: fma=1 fmuladd=1 contractable=1 vector=0
; CHECK-NEXT:      return fusible(fmuladd(fma(x0, x1, 0.1), x0, x1) * x1) - x0
define double @counted(double %a, double %b) "denormal-fp-math"="preserve-sign" {
  %1 = call double @llvm.fma.f64(double %b, double %a, double 0.1)
  %2 = call double @llvm.fmuladd.f64(double %1, double %a, double %b)
  %3 = fmul contract double %b, %2
  %4 = fsub contract double %3, %a
  ret double %4
}

; CHECK-LABEL: function total
; CHECK-NEXT:    flags: reassoc nsz
; CHECK:         counts: {{.*}}
; CHECK-NEXT:      float t0 = (p0[0] * p0[1]){nsz} + r0
; CHECK-NEXT:      return t0
; CHECK-NEXT:      float r0 = either(t0, 0)
define float @total(ptr %v, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%added, %loop]
  %next = add i64 %i, 1
  %second = getelementptr float, ptr %v, i64 %next
  %y = load float, ptr %second
  %first = getelementptr float, ptr %v, i64 %i
  %x = load float, ptr %first
  %product = fmul nsz float %y, %x
  %added = fadd reassoc nsz float %sum, %product
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %added
}

; A test is the same with its operands swapped, or inverted with the arms swapped.
; CHECK-LABEL: function smaller
; CHECK:           return x0 < x1 ? x0 : x1
define float @smaller(float %a, float %b) {
  %test = fcmp uge float %a, %b
  %result = select i1 %test, float %b, float %a
  ret float %result
}

; Updates through memory keep their order.
; CHECK-LABEL: function updated
; CHECK:           float p0[0] = x0 * 2
; CHECK-NEXT:      float p0[0]'1 = p0[0]'1 + x0
define void @updated(ptr %place, float %x) {
  %doubled = fmul float %x, 2.0
  store float %doubled, ptr %place
  %again = load float, ptr %place
  %sum = fadd float %again, %x
  store float %sum, ptr %place
  ret void
}

; CHECK-LABEL: function masked
; CHECK:           floatx2 t0 = bitcast<floatx2>(and(bitcast<i32x2>(shuffle<1 0>(x0, _)), 2147483647))
define <2 x float> @masked(<2 x float> %v) {
  %swapped = shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %bits = bitcast <2 x float> %swapped to <2 x i32>
  %cleared = and <2 x i32> %bits, <i32 2147483647, i32 2147483647>
  %result = bitcast <2 x i32> %cleared to <2 x float>
  ret <2 x float> %result
}

; CHECK-LABEL: function whole
; CHECK-NEXT:    counts: fma=0 fmuladd=0 contractable=0 vector=0
; CHECK-EMPTY:
define i32 @whole(i32 %n) {
  ret i32 %n
}
