! Arrays that flang's runtime copies and reduces, as it does at -O0, or that flang handles in line.
! REQUIRES: flang
! RUN: %shadowed %flang %s
program arrays
  use iso_c_binding
  implicit none
  real(8), allocatable :: a(:), b(:), m(:, :), p(:, :)
  complex(8) :: z
  integer :: i
  interface
    subroutine expect_double(line, size, expected, value) bind(c)
      import
      integer(c_int), value :: line, size
      character(kind=c_char) :: expected(*)
      real(c_double), value :: value
    end subroutine
  end interface

  allocate (a(4), m(2, 2))
  do i = 1, 4
    a(i) = real(i, 8) / 7
  end do
  b = a
  b(2:4) = b(1:3)
  call expect(1, b(4), "3/7")
  call expect(2, sum(a), "10/7")
  call expect(3, product(a(1:3:2)), "3/49")
  call expect(4, maxval(a) - minval(a), "3/7")
  call expect(5, dot_product(a, b), "3/7")
  call expect(6, norm2(a(3:4)), "5/7")
  m(:, 1) = a(1:2)
  m(:, 2) = a(3:4)
  p = matmul(m, m)
  call expect(7, p(1, 2), "15/49")
  b = matmul(m, a(1:2))
  call expect(8, b(2), "10/49")
  call halve(a(1:3:2))
  call expect(9, a(3), "3/14")
  z = cmplx(a(2), a(4), 8)
  call expect(10, aimag(z / conjg(z)), "4/5")
  call expect(11, a(2)**i, "32/16807")

contains
  subroutine halve(x)
    real(8) :: x(2)
    x = x / 2
  end subroutine

  subroutine expect(number, value, expected)
    integer :: number
    real(8) :: value
    character(*) :: expected
    call expect_double(number, 8, expected // c_null_char, value)
  end subroutine
end program
