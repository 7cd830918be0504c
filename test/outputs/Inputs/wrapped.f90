program wrapped
  use iso_fortran_env, only: compiler_options
  real(8) :: x(64), y(64)
  integer :: i, n
  n = 64 + command_argument_count()
  x = [(0.37d0 * i * (n - 63), i = 1, 64)]
  do i = 1, n
    y(i) = sin(x(i))
  end do
  print '(2a)', 'built with ', compiler_options()
  print *, y
end program
