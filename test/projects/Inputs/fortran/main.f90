program main
  use sums
  implicit none
  print *, 'third', third(5.0_dp)
  write (*, '(a, f8.3)') 'doubled', doubled(5.0_dp)
end program
