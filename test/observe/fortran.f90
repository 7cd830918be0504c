! REQUIRES: flang
! RUN: %flang -O1 %s %observe -o %t
! RUN: %record %t.a %t && %compare %t.a | FileCheck %s --match-full-lines
! RUN: %record %t.b %t changed && %compare %t.a %t.b | FileCheck %s --check-prefix=CHANGED
! RUN: %compare --json %t.a %t.b | FileCheck %s --check-prefix=PLACE
program outputs
  real(8) :: energy, grid(2, 3)
  complex :: wave(2)
  character(20) :: text
  namelist /state/ energy
  energy = 0.1d0
  grid = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  wave = [(1, 2), (3, 4)]
  ! CHECK:      energy: double 0.1
  ! CHECK-NEXT: energy/steps: integer 7
  print *, 'energy =', energy, 'steps', 7_1
  ! CHECK-NEXT: mass: float 1.5
  ! CHECK-NEXT: mass/phase: float 0.25
  ! CHECK-NEXT: mass/phase#2: float -1
  write (*, '(1x, "mass = ", es12.3, " phase ", 2f6.2)') 1.5, (0.25, -1.0)
  ! CHECK-NEXT: row[0]: double 2
  ! CHECK-NEXT: row[1]: double 4
  ! CHECK-NEXT: row[2]: double 6
  print *, 'row', grid(2, :)
  ! CHECK-NEXT: wave[0]: float 1
  ! CHECK-NEXT: wave#2[0]: float 2
  ! CHECK-NEXT: wave[1]: float 3
  ! CHECK-NEXT: wave#2[1]: float 4
  print *, 'wave', wave
  ! CHECK-NEXT: internal: double 0.1
  write (text, '(a, f5.2)') 'internal', energy
  ! CHECK-NEXT: energy (2): double 0.1
  write (*, nml=state)
  ! CHECK-NEXT: sum: double 0.1
  ! CHANGED:      sum: double 0.1 1.1
  ! CHANGED-NEXT: deviating 1
  ! PLACE: "line": [[#@LINE + 1]],
  write (*, '(a, d12.4)') 'sum', energy + command_argument_count()
  ! CHECK-NEXT: deviating 0, neutral
end program
