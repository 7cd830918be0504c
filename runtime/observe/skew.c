#include "observe/skew.h"

#include "observe/log.h"

#include <stdlib.h>
#include <unwind.h>

enum {
  /* Uneven, so that it shows in every unit. */
  JUMP = 1011011011,
  /* Enough to see past this file, the wrapper and the program's own timer functions. */
  FRAMES = 7,
  PLACES = 64,
  /* Unwinding is slow, and programs that read the clock so often soon run out of new places. */
  EXAMINED_READINGS = 1 << 16,
  DATE_SHIFT = ((400 * 24 + 1) * 60 + 1) * 60 + 1
};

typedef struct {
  uintptr_t hash;
  int frames;
} Stack;

static struct {
  uintptr_t hash;
  unsigned readings;
} places[PLACES];
static unsigned examined;
static int64_t skew;
static _Thread_local unsigned readings;

/* 0, 1 or 2. */
static unsigned repeat(void) {
  static int known = -1;
  int number = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (number < 0) {
    const char *text = getenv(BMOA_ENV_REPEAT);
    long given = text ? strtol(text, NULL, 10) : 0;
    number = given > 0 ? (int)((given - 1) % 2) + 1 : 0;
    __atomic_store_n(&known, number, __ATOMIC_RELAXED);
  }
  return (unsigned)number;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data) {
  Stack *stack = data;
  stack->hash = stack->hash * 31 + _Unwind_GetIP(context);
  return ++stack->frames < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_due_a_jump(void) {
  Stack stack = {.hash = 1};
  _Unwind_Backtrace(add_frame, &stack);
  for (int i = 0; i < PLACES; i++) {
    uintptr_t owner = 0;
    if (__atomic_compare_exchange_n(&places[i].hash, &owner, stack.hash, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED) ||
        owner == stack.hash)
      return __atomic_fetch_add(&places[i].readings, 1, __ATOMIC_RELAXED) < repeat();
  }
  return false;
}

unsigned bmoa_skew_readings(void) {
  return readings;
}

int64_t bmoa_skew_reading(void) {
  readings++;
  if (repeat() && __atomic_load_n(&examined, __ATOMIC_RELAXED) < EXAMINED_READINGS &&
      bmoa_enter()) {
    __atomic_fetch_add(&examined, 1, __ATOMIC_RELAXED);
    if (is_due_a_jump())
      __atomic_fetch_add(&skew, JUMP, __ATOMIC_RELAXED);
    bmoa_leave();
  }
  return bmoa_skew_so_far();
}

int64_t bmoa_skew_so_far(void) {
  return __atomic_load_n(&skew, __ATOMIC_RELAXED);
}

int64_t bmoa_skew_of_date(void) {
  return (int64_t)repeat() * DATE_SHIFT;
}
