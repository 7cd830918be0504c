! Values in unformatted records get verdicts, although the runtime does not know their offsets.
! REQUIRES: flang
! RUN: %clang -c -DSHADOW -I%root/runtime -x c %S/Inputs/stub-shadow.h -o %t.stub.o && %flang -c %s -o %t.o
! RUN: %flang %t.o %observe -o %t && %flang %t.o %t.stub.o %observe -o %t.shadowed
! RUN: %record %t.strict %t && %record %t.candidate %t worse && %record %t.shadow %t.shadowed
! RUN: %compare %t.strict %t.candidate mpfr:%t.shadow | FileCheck %s --match-full-lines
! CHECK:      state.bin@4016: double 2.0001 2.0002 {{[0-9]+}} degradation 2.0{{0+}}
! CHECK-NEXT: state.bin@4040: float 3.0001 3.0002 {{[0-9]+}} degradation 3.0{{0+}}
! CHECK-NEXT: array state.bin: 4 2 degradation {{.*}}
! CHECK-NEXT: deviating 2, degradation
program records
  integer :: counts(1000) = 7
  real(8) :: error
  error = 1d-4 * (1 + command_argument_count())
  open (10, file='state.bin', form='unformatted')
  write (10) counts
  write (10) 5, [2 + error, 0d0]
  write (10) real(3 + error), 1.0
end program
