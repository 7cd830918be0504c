! RUN: gfortran -O2 %s %observe $ASAN_LINK -o %t
! RUN: %record %t.a %t && %compare %t.a | FileCheck %s --match-full-lines
! RUN: %if asan-runtime %{ true %} %else %{ gfortran -O2 -static %s %observe -o %t.static && \
! RUN:   %record %t.s %t.static && %compare %t.s | FileCheck %s --match-full-lines %}
! RUN: %record %t.b %t changed && %compare %t.a %t.b | FileCheck %s --check-prefix=CHANGED
! RUN: %compare --json %t.a %t.b | FileCheck %s --check-prefix=PLACE
! Only when it optimizes does gfortran pass an implied loop as an array.
! RUN: gfortran -O0 %s %observe $ASAN_LINK -o %t.plain
! RUN: %record %t.c %t.plain && %compare %t.a %t.c | FileCheck %s --check-prefix=SAME
! SAME: deviating 0
program outputs
  type body
    real :: mass
    integer :: cell
  end type
  real(8) :: energy, grid(2, 3), pair(2)
  complex :: wave(2)
  character(60) :: text
  namelist /state/ energy, pair
  energy = 0.1d0
  pair = [8, 9]
  grid = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  wave = [(1, 2), (3, 4)]
  ! CHECK:      energy: double 0.1
  ! CHECK-NEXT: energy/steps: integer 7
  print *, 'energy =', energy, 'steps', 7_1, .true.
  ! CHECK-NEXT: mass: float 1.5
  ! CHECK-NEXT: mass/phase: float 0.25
  ! CHECK-NEXT: mass/phase#2: float -1
  write (*, '(1x, "mass = ", es12.3, " phase ", 2f6.2)') 1.5, (0.25, -1.0)
  ! CHECK-NEXT: row[0]: double 6
  ! CHECK-NEXT: row[1]: double 4
  ! CHECK-NEXT: row[2]: double 2
  print *, 'row', grid(2, 3:1:-1), grid(1, 2:1)
  ! CHECK-NEXT: loop[0]: double 1
  ! CHECK-NEXT: loop[1]: double 3
  print *, 'loop', (grid(1, i), i = 1, 2)
  ! CHECK-NEXT: wave[0]: float 1
  ! CHECK-NEXT: wave#2[0]: float 2
  ! CHECK-NEXT: wave[1]: float 3
  ! CHECK-NEXT: wave#2[1]: float 4
  print *, 'wave', wave
  ! CHECK-NEXT: body: float 2.5
  ! CHECK-NEXT: body#2: integer 3
  print *, 'body', body(2.5, 3)
  ! CHECK-NEXT: quad: {{.*}} 0.5
  print *, 'quad', 0.5_16
  ! CHECK-NEXT: internal: double 0.1
  write (text, '(a, f5.2)') 'internal', energy
  ! What is read is no output, and an unformatted record is compared in its file.
  text = '&state energy = 0.25 /'
  read (text, nml=state)
  open (10, status='scratch', form='unformatted')
  write (10) energy, grid
  ! CHECK-NEXT: energy (2): double 0.25
  ! CHECK-NEXT: pair[0]: double 8
  ! CHECK-NEXT: pair[1]: double 9
  write (*, nml=state)
  ! CHECK-NEXT: sum: double 0.25
  ! CHANGED:      sum: double 0.25 1.25
  ! PLACE: "line": [[#@LINE + 1]],
  write (*, '(a, d12.4)') 'sum', energy + command_argument_count()
  ! CHECK-NEXT: hidden: double 1
  ! CHANGED-NEXT: hidden: double 1 1.0000000000000002
  ! CHANGED-NEXT: deviating 2
  write (*, '(a, f6.2)') 'hidden', 1 + epsilon(energy) * command_argument_count()
  ! CHECK-NEXT: deviating 0, neutral
end program
