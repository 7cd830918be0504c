/* The C library's clocks, which Fortran's use too, and its calls that wait for a deadline. */
#include "observe/clock.h"
#include "observe/wrappers/wrap.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/time.h>

enum { PER_MICROSECOND = 1000 };

static void read_timespec(BmoaClock clock, struct timespec *now) {
  int64_t shown = bmoa_clock_read(clock, now->tv_sec * BMOA_NANOSECONDS + now->tv_nsec);
  *now = (struct timespec){shown / BMOA_NANOSECONDS, shown % BMOA_NANOSECONDS};
}

static void read_timeval(BmoaClock clock, struct timeval *now) {
  struct timespec fine = {now->tv_sec, now->tv_usec * PER_MICROSECOND};
  read_timespec(clock, &fine);
  *now = (struct timeval){fine.tv_sec, fine.tv_nsec / PER_MICROSECOND};
}

static BmoaClock clock_of(clockid_t id) {
  if (id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE || id == CLOCK_TAI)
    return BMOA_DATE;
  if (id == CLOCK_PROCESS_CPUTIME_ID)
    return BMOA_PROCESSOR_TIME;
  return id < 0 || id == CLOCK_THREAD_CPUTIME_ID ? BMOA_OTHER_TIME : BMOA_STEADY_TIME;
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now) {
  int result = NEXT(clock_gettime)(clock, now);
  if (result == 0)
    read_timespec(clock_of(clock), now);
  return result;
}

WRAP(int, timespec_get, struct timespec *now, int base) {
  int result = NEXT(timespec_get)(now, base);
  if (result == TIME_UTC)
    read_timespec(BMOA_DATE, now);
  return result;
}

WRAP(int, gettimeofday, struct timeval *now, void *zone) {
  int result = NEXT(gettimeofday)(now, zone);
  if (result == 0 && now)
    read_timeval(BMOA_DATE, now);
  return result;
}

/* Memory and faults are no results either, and differ between builds. */
static void read_usage(bool is_own, struct rusage *usage) {
  read_timeval(is_own ? BMOA_USER_TIME : BMOA_OTHER_TIME, &usage->ru_utime);
  read_timeval(is_own ? BMOA_SYSTEM_TIME : BMOA_OTHER_TIME, &usage->ru_stime);
  long *counts[] = {&usage->ru_maxrss,  &usage->ru_minflt, &usage->ru_majflt, &usage->ru_inblock,
                    &usage->ru_oublock, &usage->ru_nvcsw,  &usage->ru_nivcsw};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
    *counts[i] = bmoa_clock_read_usage(*counts[i]);
}

WRAP(int, getrusage, int who, struct rusage *usage) {
  int result = NEXT(getrusage)(who, usage);
  if (result == 0)
    read_usage(who == RUSAGE_SELF, usage);
  return result;
}

WRAP(pid_t, wait4, pid_t child, int *status, int options, struct rusage *usage) {
  pid_t result = NEXT(wait4)(child, status, options, usage);
  if (result > 0 && usage)
    read_usage(false, usage);
  return result;
}

WRAP(pid_t, wait3, int *status, int options, struct rusage *usage) {
  return wrap_wait4(-1, status, options, usage);
}

#define REAL_DEADLINE(deadline) bmoa_clock_real_deadline(deadline, &(struct timespec){0})

/* `parameters` come before the deadline, and `names` pass them on. */
#define WRAP_WAIT(name, parameters, names)                                                         \
  WRAP(int, name, LIST parameters, const struct timespec *deadline) {                              \
    return NEXT(name)(LIST names, REAL_DEADLINE(deadline));                                        \
  }

WRAP_WAIT(pthread_cond_timedwait, (void *condition, void *mutex), (condition, mutex))
WRAP_WAIT(pthread_cond_clockwait, (void *condition, void *mutex, int id), (condition, mutex, id))
WRAP_WAIT(pthread_mutex_timedlock, (void *mutex), (mutex))
WRAP_WAIT(pthread_mutex_clocklock, (void *mutex, int id), (mutex, id))
WRAP_WAIT(pthread_rwlock_timedrdlock, (void *lock), (lock))
WRAP_WAIT(pthread_rwlock_timedwrlock, (void *lock), (lock))
WRAP_WAIT(pthread_timedjoin_np, (pthread_t thread, void **result), (thread, result))
WRAP_WAIT(sem_timedwait, (void *semaphore), (semaphore))
WRAP_WAIT(sem_clockwait, (void *semaphore, int id), (semaphore, id))
WRAP_WAIT(cnd_timedwait, (void *condition, void *mutex), (condition, mutex))
WRAP_WAIT(mtx_timedlock, (void *mutex), (mutex))

WRAP(int, clock_nanosleep, clockid_t clock, int flags, const struct timespec *request,
     struct timespec *remaining) {
  return NEXT(clock_nanosleep)(clock, flags,
                               flags & TIMER_ABSTIME ? REAL_DEADLINE(request) : request, remaining);
}

/* TFD_TIMER_ABSTIME is TIMER_ABSTIME. */
#define WRAP_TIMER(name, Timer)                                                                    \
  WRAP(int, name, Timer timer, int flags, const struct itimerspec *times,                          \
       struct itimerspec *old) {                                                                   \
    if (!times || !(flags & TIMER_ABSTIME))                                                        \
      return NEXT(name)(timer, flags, times, old);                                                 \
    struct itimerspec real = {times->it_interval, *REAL_DEADLINE(&times->it_value)};               \
    return NEXT(name)(timer, flags, &real, old);                                                   \
  }

WRAP_TIMER(timerfd_settime, int)
WRAP_TIMER(timer_settime, timer_t)
