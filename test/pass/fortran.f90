! REQUIRES: flang
! Flang takes the same policies; names are the source's, in any case.
!
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: printf '[contraction]\nfun:AXPY\n[vectorization]\nfun:sums::Total\n' > p
! RUN: %flang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -ffast-math -fpass-plugin=%plugin \
! RUN:   -Rpass=bmoa-locations -mllvm -bmoa-policy=p -mllvm -bmoa-facts=facts -S -o - %s | FileCheck %s
! RUN: %python %S/Inputs/show_facts.py facts | FileCheck %s --check-prefix=FACTS
! FACTS: function total _QMsumsPtotal fortran.f90:17
! FACTS: function axpy axpy_
! FACTS: function demo _QQmain

! CHECK-LABEL: _QMsumsPtotal:
! CHECK-NOT: vaddpd
module sums
contains
  real(8) function total(x, n)
    integer :: n, i
    real(8) :: x(n)
    total = 0
    do i = 1, n
      total = total + x(i)
    end do
  end function
end module

! CHECK-LABEL: axpy_:
! CHECK: vmulsd
real(8) function axpy(a, x, y)
  real(8) :: a, x, y
  axpy = a * x + y
end function

! CHECK-LABEL: neighbour_:
! CHECK: vfmadd
real(8) function neighbour(a, x, y)
  real(8) :: a, x, y
  neighbour = a * x + y
end function

program demo
  real(8) :: x
  read *, x
  print *, x * 3
end
