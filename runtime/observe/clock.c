#include "observe/clock.h"

#include "observe/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <unwind.h>

enum {
  FIXED_DATE = 1749988800, /* noon of 15 June 2025, UTC */
  DAY = 24 * 60 * 60,
  /* These are uneven, so that they show in every field and unit. */
  DATE_SHIFT = 400 * DAY + (60 + 1) * 60 + 1,
  JUMP_AT_NEW_PLACE = 1011011011,
  EARLY_JUMP = 11011011,
  LATE_JUMP = 1011011,
  EARLY_READINGS = 4096,
  /* Enough to see past this file, the wrapper and the program's own timer functions. */
  FRAMES = 8,
  PLACES = 64,
  /* Unwinding is slow, and programs that read the clock so often soon run out of new places. */
  EXAMINED_READINGS = 1 << 16
};

/* The time up to each place passes at a pace of its own, so that shares of a total change too. */
static const int slowdowns[] = {4, 6, 3, 7, 5};

typedef enum { UNKNOWN_PACE, REAL_PACE, SLOW_PACE, JUMPING_PACE } Pace;

static struct {
  _Atomic int64_t real, shown; /* at the last reading */
  _Atomic int64_t slowed;
} clocks[BMOA_OTHER_TIME];
static _Atomic uintptr_t places[PLACES];
static _Atomic unsigned long readings;
static _Atomic int64_t jumps;

#ifdef BMOA_PRELOAD
__attribute__((visibility("default"))) const char bmoa_clock_is_preloaded = 1;
#else
extern __attribute__((weak)) const char bmoa_clock_is_preloaded;
#endif

static Pace asked_pace(void) {
  static _Atomic Pace pace;
  if (pace == UNKNOWN_PACE) {
    const char *name = getenv(BMOA_ENV_CLOCK);
    pace = !name ? REAL_PACE : strcmp(name, BMOA_CLOCK_SLOW) == 0 ? SLOW_PACE : JUMPING_PACE;
  }
  return pace;
}

static Pace pace(void) {
#ifndef BMOA_PRELOAD
  if (&bmoa_clock_is_preloaded)
    return REAL_PACE;
#endif
  return asked_pace();
}

typedef struct {
  uintptr_t hash;
  int frames;
} Stack;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data) {
  Stack *stack = data;
  stack->hash = stack->hash * 31 + _Unwind_GetIP(context);
  return ++stack->frames < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Numbers the places that read a clock from 0, in the order in which they first do. */
static int find_place(bool *is_new) {
  static _Thread_local bool unwinding;
  if (readings++ >= EXAMINED_READINGS || unwinding)
    return 0;
  Stack stack = {.hash = 1};
  unwinding = true;
  _Unwind_Backtrace(add_frame, &stack);
  unwinding = false;
  for (int i = 0; i < PLACES; i++) {
    uintptr_t owner = 0;
    *is_new = atomic_compare_exchange_strong(&places[i], &owner, stack.hash);
    if (*is_new || owner == stack.hash)
      return i;
  }
  return 0;
}

/* While cycles are slow, each reading of any clock is a trap. A thread that reads so often goes
 * back to the true count, which changes its differences just as well. */
static void limit_traps(void) {
  static _Thread_local unsigned own_readings;
  if (++own_readings == EARLY_READINGS)
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
}

static void leave_read_file(void) {
  static atomic_bool is_left;
  const char *output = atomic_exchange(&is_left, true) ? NULL : getenv(BMOA_ENV_OUTPUT_DIR);
  char path[PATH_MAX];
  if (!output || strlen(output) + sizeof "/" BMOA_CLOCK_READ_FILE > sizeof path)
    return;
  int program_errno = errno;
  stpcpy(stpcpy(path, output), "/" BMOA_CLOCK_READ_FILE);
  close(creat(path, S_IRUSR | S_IWUSR));
  errno = program_errno;
}

static int64_t slowed(BmoaClock clock, int64_t real) {
  leave_read_file();
  limit_traps();
  if (clock == BMOA_OTHER_TIME)
    return real / slowdowns[0];
  int slowdown = slowdowns[find_place(&(bool){false}) % (sizeof slowdowns / sizeof *slowdowns)];
  int64_t last = clocks[clock].real;
  if (!last && clock < BMOA_PROCESSOR_TIME)
    return clocks[clock].slowed = real;
  /* Of threads that read at once, one adds the interval. */
  while (last < real && !atomic_compare_exchange_weak(&clocks[clock].real, &last, real)) {
  }
  return clocks[clock].slowed += last < real ? (real - last) / slowdown : 0;
}

static int64_t jumped(int64_t real) {
  bool is_new = false;
  find_place(&is_new);
  return real + (jumps += is_new                      ? JUMP_AT_NEW_PLACE
                          : readings < EARLY_READINGS ? EARLY_JUMP
                                                      : LATE_JUMP);
}

static int64_t dated(int64_t moment) {
  int64_t shift = asked_pace() == JUMPING_PACE ? (int64_t)DATE_SHIFT * BMOA_NANOSECONDS : 0;
#ifndef BMOA_PRELOAD
  enum { REAL_DATE = -1 };
  static _Atomic int64_t first;
  if (!first) {
    bool is_fixed = getenv(BMOA_ENV_OUTPUT_DIR) && !getenv(BMOA_ENV_REAL_DATE);
    atomic_compare_exchange_strong(&first, &(int64_t){0}, is_fixed ? moment : REAL_DATE);
  }
  if (first != REAL_DATE)
    moment = (int64_t)FIXED_DATE * BMOA_NANOSECONDS + (moment > first ? moment - first : 0);
#endif
  return moment + shift;
}

int64_t bmoa_clock_read(BmoaClock clock, int64_t nanoseconds) {
#ifndef BMOA_PRELOAD
  bmoa_log_note_clock();
#endif
  int64_t shown = pace() == SLOW_PACE      ? slowed(clock, nanoseconds)
                  : pace() == JUMPING_PACE ? jumped(nanoseconds)
                                           : nanoseconds;
  if (clock == BMOA_DATE)
    shown = dated(shown);
  if (clock != BMOA_OTHER_TIME) {
    if (pace() != SLOW_PACE || !clocks[clock].real)
      atomic_store_explicit(&clocks[clock].real, nanoseconds, memory_order_relaxed);
    atomic_store_explicit(&clocks[clock].shown, shown, memory_order_relaxed);
  }
  return shown;
}

double bmoa_clock_read_seconds(BmoaClock clock, double seconds) {
  int64_t real = (int64_t)(seconds * BMOA_NANOSECONDS);
  return seconds + (double)(bmoa_clock_read(clock, real) - real) / BMOA_NANOSECONDS;
}

long bmoa_clock_read_usage(long count) {
  enum { JUMP = 1111 };
  return pace() == SLOW_PACE ? count / slowdowns[0] : pace() == JUMPING_PACE ? count + JUMP : count;
}

static int64_t seconds_apart(time_t moment, int64_t nanoseconds) {
  return llabs(moment - nanoseconds / BMOA_NANOSECONDS);
}

/* A deadline does not say which clock it is of, but they are years apart. */
const struct timespec *bmoa_clock_real_deadline(const struct timespec *deadline,
                                                struct timespec *room) {
  int64_t farthest = INT64_MAX / BMOA_NANOSECONDS / 2;
  if (!deadline || deadline->tv_sec <= 0 || deadline->tv_sec > farthest || deadline->tv_nsec < 0 ||
      deadline->tv_nsec >= BMOA_NANOSECONDS)
    return deadline;
  time_t moment = deadline->tv_sec;
  BmoaClock clock = moment > FIXED_DATE / 2 ? BMOA_DATE : BMOA_STEADY_TIME;
  int64_t real = clocks[clock].real;
  int64_t shown = clocks[clock].shown;
  /* A library may have read the real date. */
  if (seconds_apart(moment, real) + DAY < seconds_apart(moment, shown))
    return deadline;
  int64_t end = moment * BMOA_NANOSECONDS + deadline->tv_nsec - shown + real;
  *room = end > 0 ? (struct timespec){end / BMOA_NANOSECONDS, end % BMOA_NANOSECONDS}
                  : (struct timespec){0, 1};
  return room;
}
