// The first divergence is on file while the run still goes on; a bad precision is refused.
// RUN: env KINDS="wide mpfr" LEVELS=-O2 %shadowed %clang %s | FileCheck %s
// RUN: env BMOA_PRECISION=many %status 2 %t.d/program 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: bmoa: BMOA_PRECISION is 'many', but must be a number of bits from 2 to 65536
#include "expect.h"
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  if (fork() == 0) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, 0);
    // CHECK-COUNT-2: diverged main {{.*}}endless.c [[#@LINE+1]]
    for (volatile double x = lost(); x != 0;)
      ;
    return 0;
  }
  int status;
  wait(&status);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM);
}
