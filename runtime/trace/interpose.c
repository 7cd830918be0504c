/* The functions of libc that the shared runtime stands in for. */
#include "trace/trace.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* M_PERTURB fills all new blocks but small ones that come from a thread's cache. */
enum { LARGEST_CACHED_BLOCK = 2048 };

EXPORTED void *malloc(size_t size) {
  static void *(*next)(size_t);
  if (!next)
    next = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
  void *block = next(size);
  return block && size <= LARGEST_CACHED_BLOCK ? memset(block, __bmoa_trace_fill, size) : block;
}

typedef int (*Create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

typedef struct {
  void *(*routine)(void *);
  void *argument;
  uint16_t number;
} Start;

static void *start_thread(void *data) {
  Start start = *(Start *)data;
  bmoa_set_thread_number(start.number);
  free(data);
  return start.routine(start.argument);
}

/* Threads are numbered as they are created: the order in which they get to work varies. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument) {
  Create create = (Create)dlsym(RTLD_NEXT, "pthread_create");
  Start *start = malloc(sizeof *start);
  if (!start)
    return EAGAIN;
  *start = (Start){routine, argument, bmoa_take_thread_number()};
  int problem = create(thread, attributes, start_thread, start);
  if (problem)
    free(start);
  return problem;
}
