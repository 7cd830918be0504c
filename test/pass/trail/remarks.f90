! REQUIRES: flang
! DEFINE: %{fc} = %flang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -fpass-plugin=%plugin -Rpass=bmoa -c %s -o %t.o
! RUN: %{fc} -ffast-math 2>&1 | FileCheck %s
! RUN: %{fc} -ffp-contract=off 2>&1 | count 0

subroutine step(r, z, w)
  real(8) :: r
  complex(8) :: z, w
  ! CHECK: remarks.f90:[[@LINE+1]]:3: remark: reciprocal in step: InstCombine rewrites {{.*}} / 3  ->  {{.*}} * 0.333333
  r = r / 3
  ! CHECK: remarks.f90:[[@LINE+1]]:3: remark: contraction in step: instruction selection rewrites $1 * $2
  w = w * z
end
