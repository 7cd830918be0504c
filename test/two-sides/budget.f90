module heat_budget
  implicit none
contains
  subroutine layer_depth(cells, depth)
    integer, intent(in) :: cells
    real(8), intent(out) :: depth
    real(8) :: step(64)
    integer :: i
    do i = 1, 64
      step(i) = 1.0d-11 * i / cells
    end do
    depth = step(1) + step(64)
  end subroutine

  subroutine total_flux(flux, total)
    real(8), intent(in) :: flux(:)
    real(8), intent(out) :: total
    real(8) :: band(8)
    integer :: i, k
    band(1:3) = 0
    do i = 1, size(flux)
      k = mod(i, 4) + 1
      band(k) = band(k) + flux(i)
    end do
    total = band(1) + band(2) + band(3) + band(4)
  end subroutine
end module

program budget
  use heat_budget
  implicit none
  real(8) :: flux(40), depth, total
  integer :: i
  do i = 1, 40
    flux(i) = 1.0d0 / (i + command_argument_count())
  end do
  call layer_depth(40, depth)
  call total_flux(flux, total)
  print *, 'depth', depth
  print *, 'total', total
end program

! REQUIRES: flang
! RUN: %scratch
! RUN: %deviates --baseline=-O0 -- %flang -O2 %s | %answer | FileCheck %s
! RUN: bmoa audit bmoa-out
! CHECK: uninitialized-value: unknown
! CHECK: in {{.*}}total_flux{{.*}}, lines 23
