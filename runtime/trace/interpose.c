/* The functions of libc that the shared runtime stands in for. */
#include "trace/trace.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* M_PERTURB fills all new blocks but small ones that come from a thread's cache. */
enum { LARGEST_CACHED_BLOCK = 2048 };

/* Declares `next`, the function of that name which the program would have had. */
#define FIND_NEXT(name)                                                                            \
  static __typeof__(name) *next;                                                                   \
  if (!next)                                                                                       \
  next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

/* What lies past the size that was asked for is filled too, as realloc may hand it out. */
static void *filled_from(size_t start, void *block) {
  size_t end = malloc_usable_size(block);
  if (block && end > start && (start || end <= LARGEST_CACHED_BLOCK))
    memset((char *)block + start, __bmoa_trace_fill, end - start);
  return block;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED void *malloc(size_t size) {
  FIND_NEXT(malloc);
  return filled_from(0, next(size));
}

/* M_PERTURB also leaves a block alone that grows where it is. */
EXPORTED void *realloc(void *block, size_t size) {
  FIND_NEXT(realloc);
  size_t kept = malloc_usable_size(block);
  return filled_from(kept, next(block, size));
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
  FIND_NEXT(aligned_alloc);
  return filled_from(0, next(alignment, size));
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
  FIND_NEXT(posix_memalign);
  int problem = next(block, alignment, size);
  filled_from(0, problem ? NULL : *block);
  return problem;
}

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
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument) {
  FIND_NEXT(pthread_create);
  Start *start = malloc(sizeof *start);
  if (!start)
    return EAGAIN;
  *start = (Start){routine, argument, bmoa_take_thread_number()};
  int problem = next(thread, attributes, start_thread, start);
  if (problem)
    free(start);
  return problem;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
