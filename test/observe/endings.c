// No value is lost however a run ends, and a run that cannot be recorded is an error.
// RUN: %clang -O1 -I%build/include %s %observe -o %t && %record %t.good %t return
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix
// RUN: %record %t.run %t _exit && %compare --only row --same %t.good %t.run
// RUN: %record %t.run %t kill && %compare %t.good %t.run | %{check} KILLED
// KILLED:      exit status: exit 0 signal 9 unknown {{.*}}
// KILLED-NEXT: deviating 1, unknown

// The runner cuts the files of a run that timed out. Otherwise a cut file is an error.
// RUN: truncate -s 20000 %t.run/values/* && not %compare %t.run 2>&1 | %{check} CUT
// CUT: error: cannot use {{.*}}: it is cut short
// RUN: echo '{"end": "timeout", "code": 0}' > %t.run/status.json
// RUN: %compare %t.good %t.run | FileCheck %s --check-prefix=TIMEOUT
// TIMEOUT: exit status: exit 0 timeout

// RUN: %record %t.run %t full && not %compare %t.run 2>&1 | %{check} FULL
// FULL: error: cannot use {{.*}}: the program could not record its outputs: File too large
// RUN: %record %t.run sh -c 'trap "" XFSZ; ulimit -f 1; %t return' && not %compare %t.run 2>&1 | %{check} UNBORN
// UNBORN: error: the program could not record its outputs in {{.*}}: is the disk full?
// RUN: %record %t.run %t many && not %compare %t.run 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: the program passed the limit of 100000000 values
#include <bmoa.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int argc, char **argv) {
  static float field[1];
  char ending = *argv[1];
  if (chdir("/") != 0)
    return 1;
  for (int descriptor = 3; descriptor < 64; descriptor++)
    close(descriptor);
  if (ending == 'm')
    bmoa_output_floats("field", field, 100000001);
  if (ending == 'f' && signal(SIGXFSZ, SIG_IGN) != SIG_ERR)
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){40000, 40000});
  for (int i = 0; i < 5000; i++)
    printf("row %g\n", i * 0.5);
  if (ending == '_')
    _exit(0);
  if (ending == 'k')
    raise(SIGKILL);
}
