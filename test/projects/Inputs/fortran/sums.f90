module sums
  implicit none
  integer, parameter :: dp = kind(1d0)
contains
  function third(x)
    real(dp), intent(in) :: x
    real(dp) :: third
    third = x / 3
  end function

  function doubled(x)
    real(dp), intent(in) :: x
    real(dp) :: doubled
    doubled = x / 0.5_dp
  end function
end module
