#include "runs/supervisor/cycles.h"

#ifdef __x86_64__
#include "abi/abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <x86intrin.h>

enum { SLOWDOWN = 4, KNOWN_PLACES = 61 };
enum { RDTSC = 0x310f, RDTSC_SIZE = 2, RDTSCP = 0xf9010f, RDTSCP_SIZE = 3 };

void cycles_slow_down(void) {
  if (getenv(BMOA_ENV_SLOW_CYCLES))
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
}

/* The kernel's code in a process makes the other clocks of this one, and needs the true count. */
static bool is_the_kernels(pid_t thread, unsigned long long address) {
  static struct Place {
    unsigned long long address;
    bool is_the_kernels;
  } known[KNOWN_PLACES];
  struct Place *place = &known[address % KNOWN_PLACES];
  if (place->address == address)
    return place->is_the_kernels;
  *place = (struct Place){address, false};
  char line[BUFSIZ];
  snprintf(line, sizeof line, "/proc/%d/maps", thread);
  FILE *maps = fopen(line, "re");
  while (maps && fgets(line, sizeof line, maps)) {
    char *end = NULL;
    if (strtoull(line, &end, 16) <= address && address < strtoull(end + 1, NULL, 16))
      place->is_the_kernels = strstr(line, " [vdso]");
  }
  if (maps)
    fclose(maps);
  return place->is_the_kernels;
}

bool cycles_answer(pid_t thread) {
  struct user_regs_struct registers;
  if (!getenv(BMOA_ENV_SLOW_CYCLES) || ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0)
    return false;
  unsigned long code = (unsigned long)ptrace(PTRACE_PEEKTEXT, thread, registers.rip, NULL);
  bool names_processor = (code & 0xffffffU) == RDTSCP;
  if (!names_processor && (code & 0xffffU) != RDTSC)
    return false;
  unsigned processor = 0;
  unsigned long long count = __rdtscp(&processor);
  count /= is_the_kernels(thread, registers.rip) ? 1 : SLOWDOWN;
  registers.rax = (unsigned)count;
  registers.rdx = count >> 32U;
  registers.rcx = names_processor ? processor : registers.rcx;
  registers.rip += names_processor ? RDTSCP_SIZE : RDTSC_SIZE;
  return ptrace(PTRACE_SETREGS, thread, NULL, &registers) == 0;
}

#else
void cycles_slow_down(void) {}

bool cycles_answer(pid_t thread) {
  (void)thread;
  return false;
}
#endif
