; Each kind of rewrite, on IR without debug information.
; RUN: %opt -passes='function(instcombine),print<bmoa-trail>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --match-full-lines --implicit-check-not='->'

; CHECK: contracted: front end: a * b - c  ->  fma(a, b, -c)  [contraction]
define double @contracted(double %a, double %b, double %c) {
  %1 = fneg double %c
  %2 = call double @llvm.fmuladd.f64(double %a, double %b, double %1)
  ret double %2
}

; CHECK: carry: InstCombine: (t - s) - y  ->  0  [reassociation, finite-math]
define float @carry(float %s, float %y, ptr %sum) {
  %t = fadd fast float %s, %y
  store float %t, ptr %sum
  %1 = fsub fast float %t, %s
  %2 = fsub fast float %1, %y
  ret float %2
}

; CHECK: crates: InstCombine: x / 49  ->  x * 0.0204082  [reciprocal]
define double @crates(double %x) {
  %1 = fdiv arcp double %x, 49.0
  ret double %1
}

; CHECK: root: InstCombine: pow(x, -0.5)  ->  1 / sqrt(x)  [reassociation, approx-func]
define double @root(double %x) {
  %1 = call fast double @llvm.pow.f64(double %x, double -0.5)
  ret double %1
}

; CHECK: missing: InstCombine: isnan(x)  ->  false  [finite-math]
define i1 @missing(double %x) {
  %1 = fcmp nnan uno double %x, 0.0
  ret i1 %1
}

; CHECK: flip: InstCombine: 0 - y  ->  -y  [signed-zeros]
define double @flip(double %y) {
  %1 = fsub nsz double 0.0, %y
  ret double %1
}

; CHECK: lanes: InstCombine: v / <3 5>  ->  v * <0.333333 0.2>  [reciprocal]
define <2 x double> @lanes(<2 x double> %v) {
  %1 = fdiv arcp <2 x double> %v, <double 3.0, double 5.0>
  ret <2 x double> %1
}

; CHECK: narrowed: InstCombine: (float)sin((double)x)  ->  sin(x)  [reassociation, approx-func]
define float @narrowed(float %x) {
  %1 = fpext float %x to double
  %2 = call fast double @sin(double %1)
  %3 = fptrunc double %2 to float
  ret float %3
}

; InstCombine rewrites every line of this, and no value changes.
define double @exact(double %x, double %y) {
  %half = fdiv fast double %x, 2.0
  %same = fmul fast double 1.0, %y
  %minus = fneg fast double %same
  %sum = fadd fast double %half, %minus
  %square = call fast double @llvm.pow.f64(double %sum, double 2.0)
  ret double %square
}

declare double @sin(double)
