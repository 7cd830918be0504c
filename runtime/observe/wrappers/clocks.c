/* The C library's clocks, which Fortran's use too. See skew.h. */
#include "observe/skew.h"
#include "observe/wrappers/wrap.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

enum { MICROSECONDS = 1000000, TODAY = 3600 };

static struct timespec moved(struct timespec moment, int64_t nanoseconds) {
  int64_t fraction = moment.tv_nsec + nanoseconds % BMOA_NANOSECONDS + BMOA_NANOSECONDS;
  return (struct timespec){moment.tv_sec + (nanoseconds / BMOA_NANOSECONDS - 1) +
                               fraction / BMOA_NANOSECONDS,
                           fraction % BMOA_NANOSECONDS};
}

static void move_timeval(struct timeval *moment, int64_t nanoseconds) {
  int64_t fraction = moment->tv_usec + nanoseconds / (BMOA_NANOSECONDS / MICROSECONDS);
  *moment = (struct timeval){moment->tv_sec + fraction / MICROSECONDS, fraction % MICROSECONDS};
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now) {
  int result = real_clock_gettime(clock, now);
  if (result == 0)
    *now = moved(*now, bmoa_skew_reading());
  return result;
}

WRAP(int, timespec_get, struct timespec *now, int base) {
  int result = real_timespec_get(now, base);
  if (result)
    *now = moved(*now, bmoa_skew_reading());
  return result;
}

WRAP(int, gettimeofday, struct timeval *now, void *zone) {
  int result = real_gettimeofday(now, zone);
  if (result == 0 && now)
    move_timeval(now, bmoa_skew_reading());
  return result;
}

WRAP(int, getrusage, int who, struct rusage *usage) {
  int result = real_getrusage(who, usage);
  int64_t skew = result == 0 ? bmoa_skew_reading() : 0;
  if (skew) {
    move_timeval(&usage->ru_utime, skew);
    move_timeval(&usage->ru_stime, skew);
    /* Peak memory is no result either, and differs between builds. */
    usage->ru_maxrss += skew / BMOA_NANOSECONDS * 1024;
  }
  return result;
}

/* Moves the present, but no moment that comes from the program's data. */
static time_t shifted_date(const time_t *moment) {
  struct timespec now;
  real_clock_gettime(CLOCK_REALTIME, &now);
  bool is_now = *moment > now.tv_sec - TODAY && *moment < now.tv_sec + TODAY;
  return *moment + (is_now ? bmoa_skew_of_date() : 0);
}

#define WRAP_DATE(name)                                                                            \
  WRAP(struct tm *, name, const time_t *moment) {                                                  \
    return real_##name(&(time_t){shifted_date(moment)});                                           \
  }                                                                                                \
  WRAP(struct tm *, name##_r, const time_t *moment, struct tm *date) {                             \
    return real_##name##_r(&(time_t){shifted_date(moment)}, date);                                 \
  }

WRAP_DATE(localtime)
WRAP_DATE(gmtime)

/* A deadline that was computed from a skewed clock, on the true one. */
static const struct timespec *unskewed(const struct timespec *deadline, struct timespec *room) {
  int64_t skew = bmoa_skew_so_far();
  if (!skew || !deadline || deadline->tv_sec <= skew / BMOA_NANOSECONDS)
    return deadline;
  *room = moved(*deadline, -skew);
  return room;
}

#define UNSKEWED(deadline) unskewed(deadline, &(struct timespec){0})

WRAP(int, pthread_cond_timedwait, pthread_cond_t *condition, pthread_mutex_t *mutex,
     const struct timespec *deadline) {
  return real_pthread_cond_timedwait(condition, mutex, UNSKEWED(deadline));
}

WRAP(int, pthread_cond_clockwait, pthread_cond_t *condition, pthread_mutex_t *mutex,
     clockid_t clock, const struct timespec *deadline) {
  return real_pthread_cond_clockwait(condition, mutex, clock, UNSKEWED(deadline));
}

WRAP(int, sem_timedwait, sem_t *semaphore, const struct timespec *deadline) {
  return real_sem_timedwait(semaphore, UNSKEWED(deadline));
}

WRAP(int, clock_nanosleep, clockid_t clock, int flags, const struct timespec *request,
     struct timespec *remaining) {
  return real_clock_nanosleep(clock, flags, flags & TIMER_ABSTIME ? UNSKEWED(request) : request,
                              remaining);
}
