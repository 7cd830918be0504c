/* The functions of the C library that move the program's values. */
#include "shadow/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* While set, a block that realloc has freed still holds the only shadows of its values. */
static _Atomic int moving;

void bmoa_fresh(void *address, int64_t size) {
  if (!address || (intptr_t)address == -1 || size <= 0)
    return;
  if (moving) {
    bmoa_lock();
    bmoa_unlock();
  }
  bmoa_clear(address, size);
}

/* A program that brings its own allocator may leave this function to the C library. */
static bool sizes_are_known(void) {
  static _Atomic int known = -1;
  if (known < 0) {
    Dl_info allocator = {0};
    Dl_info measurer = {0};
    dladdr((void *)realloc, &allocator);
    dladdr((void *)malloc_usable_size, &measurer);
    known = allocator.dli_fbase == measurer.dli_fbase;
  }
  return known;
}

void *bmoa_realloc(void *address, size_t size) {
  bool measured = !address || sizes_are_known();
  size_t old_size = !address ? 0 : measured ? malloc_usable_size(address) : size;
  size_t kept = old_size < size ? old_size : size;
  volatile uintptr_t old_address = (uintptr_t)address;
  bmoa_lock();
  moving++;
  char *result = realloc(address, size);
  if (result && (uintptr_t)result != old_address) {
    bmoa_copy(result, (void *)old_address, kept);
    bmoa_clear((void *)old_address, measured ? old_size : 0);
  }
  if (result)
    bmoa_clear(result + kept, size - kept);
  moving--;
  bmoa_unlock();
  return result;
}

void *bmoa_reallocarray(void *address, size_t count, size_t size) {
  size_t total;
  if (!__builtin_mul_overflow(count, size, &total))
    return bmoa_realloc(address, total);
  errno = ENOMEM;
  return NULL;
}

typedef struct {
  int (*compare)(const void *, const void *, void *);
  void *context;
} Order;

static int compare_pointees(const void *a, const void *b, void *context) {
  const Order *order = context;
  return order->compare(*(void *const *)a, *(void *const *)b, order->context);
}

static void move(void *to, const void *from, size_t size) {
  memcpy(to, from, size);
  bmoa_copy(to, from, size);
}

/* Sorts pointers, so that the comparison finds each element beside its shadows, and then moves the
 * elements along the cycles of the permutation. */
void bmoa_qsort_r(void *base, size_t count, size_t size,
                  int (*compare)(const void *, const void *, void *), void *context) {
  if (count < 2 || size == 0)
    return;
  char **sources = malloc(count * sizeof *sources + size);
  if (!sources)
    report_fatal("out of memory in qsort");
  char *first = base;
  char *spare = (char *)(sources + count);
  for (size_t i = 0; i < count; i++)
    sources[i] = first + i * size;
  qsort_r(sources, count, sizeof *sources, compare_pointees, &(Order){compare, context});

  for (size_t start = 0; start < count; start++) {
    if (!sources[start])
      continue;
    move(spare, first + start * size, size);
    for (size_t i = start; sources[i];) {
      size_t next = (sources[i] - first) / size;
      move(first + i * size, next == start ? spare : sources[i], size);
      sources[i] = NULL;
      i = next;
    }
  }
  free(sources);
}

static int compare_without_context(const void *a, const void *b, void *compare) {
  return (*(int (**)(const void *, const void *))compare)(a, b);
}

void bmoa_qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  bmoa_qsort_r(base, count, size, compare_without_context, &compare);
}
