/* Clocks whose names programs also use for their own variables. */
#include "observe/clock.h"
#include "observe/wrappers/wrap.h"

#include <sys/syscall.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

/* The link sends these calls of clock_gettime through its wrapper. */

STAND_IN time_t observed_time(time_t *copy) __asm__("time");
time_t observed_time(time_t *copy) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (copy)
    *copy = now.tv_sec;
  return now.tv_sec;
}

STAND_IN clock_t observed_clock(void) __asm__("clock");
clock_t observed_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / (BMOA_NANOSECONDS / CLOCKS_PER_SEC);
}

static clock_t read_ticks(BmoaClock clock, clock_t ticks) {
  int64_t tick = BMOA_NANOSECONDS / sysconf(_SC_CLK_TCK);
  return bmoa_clock_read(clock, ticks * tick) / tick;
}

STAND_IN clock_t observed_times(struct tms *usage) __asm__("times");
clock_t observed_times(struct tms *usage) {
  clock_t now = syscall(SYS_times, usage);
  if (usage)
    *usage = (struct tms){read_ticks(BMOA_USER_TIME, usage->tms_utime),
                          read_ticks(BMOA_SYSTEM_TIME, usage->tms_stime),
                          read_ticks(BMOA_OTHER_TIME, usage->tms_cutime),
                          read_ticks(BMOA_OTHER_TIME, usage->tms_cstime)};
  return read_ticks(BMOA_OTHER_TIME, now);
}
