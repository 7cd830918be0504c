; The printer follows a pass of any level, and opt gives remarks without it.
; DEFINE: %{opt} = %opt -disable-output %s
; RUN: %{opt} -passes='instcombine,print<bmoa-trail>' 2>&1 | FileCheck %s --check-prefix=SUM --implicit-check-not='->'
; RUN: %{opt} -passes='function(instcombine,print<bmoa-trail>)' 2>&1 | FileCheck %s --check-prefix=SUM --implicit-check-not='->'
; RUN: %{opt} -passes='inline,print<bmoa-trail>' 2>&1 | FileCheck %s --check-prefix=CALL --implicit-check-not='->'
; RUN: %{opt} -passes='licm,print<bmoa-trail>' 2>&1 | FileCheck %s --check-prefix=LOOP --implicit-check-not='->'
; RUN: %{opt} -passes='default<O2>,print<bmoa-trail>' 2>&1 | FileCheck %s --check-prefixes=SUM,CALL
; RUN: %{opt} -passes='default<O2>,function(print<bmoa-trail>)' 2>&1 | FileCheck %s --check-prefixes=SUM,CALL
; RUN: %{opt} -passes=instcombine -pass-remarks=bmoa 2>&1 | FileCheck %s --check-prefix=REMARK --implicit-check-not='->'

; Neither leaves a trace in the IR.
; RUN: opt -S %s -passes=instcombine -o %t.ll
; RUN: %opt -S %s -passes='instcombine,print<bmoa-trail>' 2> %t.txt | diff - %t.ll
; RUN: opt -S %s -passes='default<O2>' -o %t.ll
; RUN: %opt -S %s -passes='default<O2>' -pass-remarks=bmoa 2> %t.txt | diff - %t.ll

; SUM: sum: InstCombine: $1 * x + $2 * x  ->  ($1 + $2) * x  [reassociation]
; REMARK: remark: {{.*}} reassociation in sum: InstCombine rewrites $1 * x + $2 * x  ->  ($1 + $2) * x
define double @sum(double %x, ptr %p, ptr %q) {
  %1 = load double, ptr %p
  %2 = fmul fast double %1, %x
  %3 = load double, ptr %q
  %4 = fmul fast double %3, %x
  %5 = fadd fast double %2, %4
  ret double %5
}

; CALL: minus: Inliner: x - x  ->  0  [finite-math]
define internal double @minus(double %a, double %b) {
  %d = fsub nnan double %a, %b
  ret double %d
}
define double @same(double %x) {
  %r = call double @minus(double %x, double %x)
  ret double %r
}

; LOOP: scale: LICM: (v * c) * k  ->  {{v \* \(c \* k\)|\(c \* k\) \* v}}  [reassociation]
define void @scale(ptr %p, double %c, double %k, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr double, ptr %p, i64 %i
  %v = load double, ptr %at
  %0 = fmul fast double %v, %c
  %1 = fmul fast double %0, %k
  store double %1, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
