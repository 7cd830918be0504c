#include "call/redzones.h"

#include "call/inputs.h"
#include "call/invoke.h"

#include <string.h>
#include <sys/mman.h>

/* A byte of the shadow says how many of eight may be used: 0 for all, a negative number for none.
 */
enum { GRANULE = 8, REDZONE = 32, FORBIDDEN = -1 };
#ifdef __x86_64__
#define SHADOW 0x7fff8000
#else
#define SHADOW ((uint64_t)1 << 36)
#endif

static bool is_mapped;

static int8_t *shadow_of(uint64_t address) {
  return at_address(address / GRANULE + SHADOW);
}

static bool map_shadow(uint64_t start, uint64_t size, int protection) {
  return mmap(shadow_of(start), size / GRANULE, protection,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static uint64_t stack_start(void) {
  return region_address(REGION_STACK) - REGION_BYTES / 2;
}

void redzones_reset(void) {
  if (is_mapped)
    map_shadow(stack_start(), REGION_BYTES, PROT_READ | PROT_WRITE);
}

static void trap(void) {
  invoke_stop(END_TRAP);
}

static void mark(uint64_t start, uint64_t end, int value) {
  if (start < end)
    memset(shadow_of(start), value, (end - start) / GRANULE);
}

static void guard_array(uint64_t start, uint64_t size) {
  uint64_t end = start + size;
  if (start - stack_start() >= REGION_BYTES || size >= REGION_BYTES)
    trap();
  mark(start - REDZONE, start, FORBIDDEN);
  mark(end / GRANULE * GRANULE, (end + REDZONE - 1) / REDZONE * REDZONE + REDZONE, FORBIDDEN);
  if (end % GRANULE)
    *shadow_of(end) = (int8_t)(end % GRANULE);
}

static void release_arrays(uint64_t start, uint64_t end) {
  if (start)
    mark(start, end, 0);
}

static void check(const void *bytes, size_t size) {
  uint64_t start = (uint64_t)bytes;
  for (uint64_t at = start; at - stack_start() < REGION_BYTES && at - start < size; at++)
    if (*shadow_of(at) && (int8_t)(at % GRANULE) >= *shadow_of(at))
      trap();
}

static void *checked_move(void *to, const void *from, size_t size) {
  check(to, size);
  check(from, size);
  return memmove(to, from, size);
}

static void *checked_set(void *to, int value, size_t size) {
  check(to, size);
  return memset(to, value, size);
}

static void do_nothing(void) {}

void *redzones_routine(const char *name) {
  static const struct {
    const char *start;
    void *routine;
  } routines[] = {{"__asan_report_", (void *)trap},
                  {"__asan_alloca_poison", (void *)guard_array},
                  {"__asan_allocas_unpoison", (void *)release_arrays},
                  {"__asan_memcpy", (void *)checked_move},
                  {"__asan_memmove", (void *)checked_move},
                  {"__asan_memset", (void *)checked_set},
                  {"__asan_handle_no_return", (void *)do_nothing}};
  for (size_t i = 0; i < COUNT_OF(routines); i++) {
    if (strncmp(name, routines[i].start, strlen(routines[i].start)) != 0)
      continue;
    if (!is_mapped) {
      is_mapped = map_shadow(0, (uint64_t)INT32_MAX + 1, PROT_READ) &&
                  map_shadow(ARENA, CALL_MOST_REGIONS * REGION_BYTES, PROT_READ);
      redzones_reset();
    }
    return is_mapped ? routines[i].routine : NULL;
  }
  return NULL;
}
