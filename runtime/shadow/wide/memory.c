/* Wide shadows of memory: planes, each a window on the low bits of every address. Nothing
 * has to lie at a fixed place, so any layout of the address space will do. */
#include "shadow/checks.h"
#include "shadow/report.h"
#include "shadow/wide/places.h"
#include "shadow/wide/words.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { TAGS, HIGH, LOW, EXTRA };

enum {
  LARGEST_WINDOW_BITS = 44,
  SMALLEST_WINDOW_BITS = 33,
  /* Around each plane, for the results below a null frame. The odd part keeps the planes of one
   * address in different cache sets. */
  MARGIN = (1 << 20) + 17 * 64,
  CHUNK = 1024,
  LARGEST_PAGE = 1 << 16,
  RELEASE_FROM = 1 << 20 /* bytes cleared at once */
};

BmoaPlanes bmoa_wide_planes;

static int plane_count(void) {
  return 1 + (blame_setting ? EXTRA : LOW);
}

static char *plane(int index, const void *address) {
  return (char *)(bmoa_wide_planes.base + index * bmoa_wide_planes.stride +
                  ((uintptr_t)address & bmoa_wide_planes.mask));
}

static bool reserve_planes(int window_bits) {
  size_t window = (size_t)1 << window_bits;
  size_t size = plane_count() * (window + MARGIN) + MARGIN;
  char *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return false;
  madvise(memory, size, MADV_DONTDUMP);
  bmoa_wide_planes = (BmoaPlanes){(uintptr_t)memory + MARGIN, window + MARGIN, window - 1};
  return true;
}

/* Whether the heap, which grows up from the program, may soon meet in the window what grows down
 * from `top`. With Linux's usual layout it never does. */
static bool may_meet_heap(uintptr_t top) {
  uintptr_t distance = top - getauxval(AT_PHDR);
  return distance > bmoa_wide_planes.mask &&
         (distance & bmoa_wide_planes.mask) < bmoa_wide_planes.mask >> 10;
}

__attribute__((constructor(101))) static void start(int count, char **words, char **environment) {
  (void)count, (void)words;
  blame_setting = checks_setting(environment, BMOA_ENV_BLAME "=");
  int saved_errno = errno;
  /* A small address space is an emulator's, which pays for every page that is reserved. */
  uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
  int bits = stack >> LARGEST_WINDOW_BITS ? LARGEST_WINDOW_BITS : SMALLEST_WINDOW_BITS;
  while (!reserve_planes(bits))
    if (--bits < SMALLEST_WINDOW_BITS)
      report_fatal("wide shadows need 24 GiB of address space: raise `ulimit -v`, or use mpfr");

  if (may_meet_heap(stack) || may_meet_heap((uintptr_t)&bmoa_wide_planes))
    report_spoil_all(BMOA_SPOILED_BY_RANGE);
  errno = saved_errno;
}

static unsigned char key_byte(BmoaType type, size_t index) {
  size_t from_top = native_formats[type].size - 1 - index;
  return from_top < 2 ? BMOA_KEY_TOP(type) >> (8 - 8 * from_top) : BMOA_KEY_BYTE(type);
}

bool shadow_is_intact(BmoaType type, const void *address) {
  const unsigned char *tag = (unsigned char *)plane(TAGS, address);
  const unsigned char *native = address;
  for (size_t i = 0; i < native_formats[type].size; i++)
    if ((tag[i] ^ native[i]) != key_byte(type, i))
      return false;
  return true;
}

static void read_blamed(BmoaType type, const void *address, Shadow *shadow) {
  MPFR_DECL_INIT(error, 128);
  native_to_mpfr(error, type, plane(HIGH, address));
  native_to_mpfr(shadow->value, type, address);
  if (mpfr_regular_p(error))
    mpfr_add(shadow->value, shadow->value, error, MPFR_RNDN);
  shadow->error = mpfr_get_d(error, MPFR_RNDN);
  if (type != BMOA_TYPE_HALF)
    memcpy(&shadow->blame, plane(LOW, address), sizeof shadow->blame);
  if (type == BMOA_TYPE_FLOAT)
    memcpy((char *)&shadow->blame + sizeof(float), plane(EXTRA, address), sizeof(float));
}

static void write_blamed(BmoaType type, void *address, const Shadow *shadow) {
  MPFR_DECL_INIT(error, 128);
  native_to_mpfr(error, type, address);
  mpfr_sub(error, shadow->value, error, MPFR_RNDN);
  native_from_mpfr(plane(HIGH, address), type, error);
  memcpy(plane(LOW, address), &shadow->blame,
         type < BMOA_TYPE_DOUBLE ? native_formats[type].size : sizeof shadow->blame);
  if (type == BMOA_TYPE_FLOAT)
    memcpy(plane(EXTRA, address), (const char *)&shadow->blame + sizeof(float), sizeof(float));
}

/* The shadow of a half or a float is one value of the next type, cut in two. */
void shadow_read(BmoaType type, const void *address, Shadow *shadow) {
  size_t size = native_formats[type].size;
  shadow_reset_notes(shadow);
  if (!shadow_is_intact(type, address)) {
    native_to_mpfr(shadow->value, type, address);
  } else if (blame_setting) {
    read_blamed(type, address, shadow);
  } else if (type >= BMOA_TYPE_DOUBLE) {
    words_to_mpfr(shadow->value, type, plane(HIGH, address), plane(LOW, address));
  } else {
    char whole[sizeof(double)];
    memcpy(whole, plane(LOW, address), size);
    memcpy(whole + size, plane(HIGH, address), size);
    native_to_mpfr(shadow->value, type + 1, whole);
  }
}

void shadow_write(BmoaType type, void *address, const Shadow *shadow) {
  size_t size = native_formats[type].size;
  report_spoil_all(shadow->spoiled);
  for (size_t i = 0; i < size; i++)
    plane(TAGS, address)[i] = (char)(((char *)address)[i] ^ key_byte(type, i));
  if (blame_setting) {
    write_blamed(type, address, shadow);
  } else if (type >= BMOA_TYPE_DOUBLE) {
    words_from_mpfr(plane(HIGH, address), plane(LOW, address), type, shadow->value);
  } else {
    char whole[sizeof(double)];
    native_from_mpfr(whole, type + 1, shadow->value);
    memcpy(plane(LOW, address), whole, size);
    memcpy(plane(HIGH, address), whole + size, size);
  }
}

static bool is_zero(const char *bytes, size_t size) {
  static const char zeros[CHUNK];
  return memcmp(bytes, zeros, size) == 0;
}

/* Only writes where tags are, so that memory without floating-point values gets no shadow pages. */
static void clear_tags(char *tags, size_t size) {
  for (size_t step; size; tags += step, size -= step) {
    step = size < CHUNK ? size : CHUNK;
    if (!is_zero(tags, step))
      memset(tags, 0, step);
  }
}

void bmoa_clear(void *address, size_t size) {
  size_t room = bmoa_wide_planes.mask - ((uintptr_t)address & bmoa_wide_planes.mask) + 1;
  size = size < room ? size : room;
  if (size < RELEASE_FROM) {
    clear_tags(plane(TAGS, address), size);
    return;
  }
  int saved_errno = errno;
  for (int index = TAGS; index < plane_count(); index++) {
    char *start = plane(index, address);
    size_t head = -(uintptr_t)start % LARGEST_PAGE;
    size_t tail = (size - head) % LARGEST_PAGE;
    bool released = madvise(start + head, size - head - tail, MADV_DONTNEED) == 0;
    if (index == TAGS) {
      clear_tags(start, released ? head : size);
      clear_tags(start + size - tail, tail);
    }
  }
  errno = saved_errno;
}

void bmoa_copy(void *to, const void *from, size_t size) {
  bool backwards = (uintptr_t)to - (uintptr_t)from < size;
  for (size_t left = size, step; left; left -= step) {
    step = left < CHUNK ? left : CHUNK;
    size_t at = backwards ? left - step : size - left;
    /* A short piece of a tag may be zero by chance. */
    if (step >= sizeof(long double) && is_zero(plane(TAGS, from) + at, step))
      clear_tags(plane(TAGS, to) + at, step);
    else
      for (int index = TAGS; index < plane_count(); index++)
        memmove(plane(index, to) + at, plane(index, from) + at, step);
  }
}
