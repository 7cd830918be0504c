/* MPFR shadows of memory. A value's cell is found by the address of its first byte, through two
 * tables. Each page has up to eight blocks of cells, one for each remainder of an address by 8, so
 * an array of doubles pays for one cell a value, whatever the layout of the address space. */
#include "shadow/mpfr/number.h"
#include "shadow/report.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
  PHASES = 8,
  PAGE = 1 << 12,
  CELLS = PAGE / PHASES,
  REGION = 1 << 30,
  REGIONS = 1 << 18,
  BLOCKS_IN_ARENA = 1024,
  RELEASE_FROM = 1 << 20 /* bytes cleared at once */
};

typedef char *_Atomic Page[PHASES];

static Page *_Atomic regions[REGIONS];
static char *arena, *arena_end;
static char *free_blocks; /* linked through their first bytes, which are only a tag */

static void *reserve(size_t size) {
  void *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    report_fatal("out of memory for MPFR shadows");
  return memory;
}

static inline Page *page_of(uintptr_t address) {
  Page *region = atomic_load_explicit(&regions[address / REGION % REGIONS], memory_order_acquire);
  return region ? &region[address % REGION / PAGE] : NULL;
}

static inline BmoaNumber *find_cell(uintptr_t address) {
  Page *page = page_of(address);
  char *block =
      page ? atomic_load_explicit(&(*page)[address % PHASES], memory_order_acquire) : NULL;
  return block ? (BmoaNumber *)(block + address % PAGE / PHASES * bmoa_mpfr_size) : NULL;
}

static char *new_block(void) {
  char *block = free_blocks;
  if (block) {
    memcpy(&free_blocks, block, sizeof free_blocks);
    return block;
  }
  size_t size = CELLS * bmoa_mpfr_size;
  if (arena == arena_end) {
    arena = reserve(BLOCKS_IN_ARENA * size);
    arena_end = arena + BLOCKS_IN_ARENA * size;
  }
  arena += size;
  return arena - size;
}

static void release_block(char *_Atomic *entry) {
  char *block = *entry;
  *entry = NULL;
  int saved_errno = errno;
  if (madvise(block, CELLS * bmoa_mpfr_size, MADV_DONTNEED) != 0)
    memset(block, 0, CELLS * bmoa_mpfr_size);
  errno = saved_errno;
  bmoa_lock();
  memcpy(block, &free_blocks, sizeof free_blocks);
  free_blocks = block;
  bmoa_unlock();
}

__attribute__((noinline)) static BmoaNumber *add_cell(uintptr_t address) {
  bmoa_lock();
  if (!page_of(address))
    regions[address / REGION % REGIONS] = reserve(REGION / PAGE * sizeof(Page));
  if (!find_cell(address))
    (*page_of(address))[address % PHASES] = new_block();
  bmoa_unlock();
  return find_cell(address);
}

static inline BmoaNumber *make_cell(uintptr_t address) {
  BmoaNumber *cell = find_cell(address);
  return cell ? cell : add_cell(address);
}

static inline uint64_t tag_of(uint64_t low, uint64_t high) {
  return low ^ high * 0x9e3779b97f4a7c15U;
}

static inline const BmoaNumber *intact_cell(BmoaType type, uint64_t low, uint64_t high,
                                            const void *address) {
  const BmoaNumber *cell = find_cell((uintptr_t)address);
  return cell && cell->type == type && cell->tag == tag_of(low, high) ? cell : NULL;
}

const BmoaNumber *bmoa_mpfr_peek(BmoaNumber *spare, BmoaType type, uint64_t low, uint64_t high,
                                 const void *address) {
  const BmoaNumber *cell = intact_cell(type, low, high, address);
  if (cell)
    return cell;
  bmoa_mpfr_set(spare, type, low, high);
  return spare;
}

void bmoa_mpfr_load(BmoaNumber *result, BmoaType type, uint64_t low, uint64_t high,
                    const void *address) {
  const BmoaNumber *cell = intact_cell(type, low, high, address);
  if (cell)
    number_copy(result, cell);
  else
    bmoa_mpfr_set(result, type, low, high);
}

static inline void fill_cell(BmoaNumber *cell, const BmoaNumber *number, BmoaType type,
                             uint64_t tag) {
  number_copy(cell, number);
  cell->type = type;
  cell->tag = tag;
}

/* Apart, so that the common case saves no registers. */
__attribute__((noinline)) static void fill_new_cell(void *address, const BmoaNumber *number,
                                                    BmoaType type, uint64_t tag) {
  fill_cell(add_cell((uintptr_t)address), number, type, tag);
}

void bmoa_mpfr_store(const BmoaNumber *number, BmoaType type, uint64_t low, uint64_t high,
                     void *address) {
  BmoaNumber *cell = find_cell((uintptr_t)address);
  if (cell)
    fill_cell(cell, number, type, tag_of(low, high));
  else
    fill_new_cell(address, number, type, tag_of(low, high));
}

static uint64_t tag_at(BmoaType type, const void *address) {
  uint64_t bits[2] = {0};
  memcpy(bits, address, native_formats[type].size);
  return tag_of(bits[0], bits[1]);
}

bool shadow_is_intact(BmoaType type, const void *address) {
  const BmoaNumber *cell = find_cell((uintptr_t)address);
  return cell && cell->type == type && cell->tag == tag_at(type, address);
}

void shadow_read(BmoaType type, const void *address, Shadow *shadow) {
  shadow->spoiled = 0;
  if (!shadow_is_intact(type, address)) {
    native_to_mpfr(shadow->value, type, address);
    return;
  }
  const BmoaNumber *cell = find_cell((uintptr_t)address);
  __mpfr_struct view = number_view(cell);
  mpfr_setsign(shadow->value, &view, cell->sign < 0, MPFR_RNDN);
  shadow->spoiled = cell->spoiled;
}

void shadow_write(BmoaType type, void *address, const Shadow *shadow) {
  BmoaNumber *cell = make_cell((uintptr_t)address);
  __mpfr_struct view = number_start(cell);
  mpfr_setsign(&view, shadow->value, mpfr_signbit(shadow->value), MPFR_RNDN);
  number_finish(cell, &view, shadow->spoiled);
  cell->type = type;
  cell->tag = tag_at(type, address);
}

/* A bit for each phase in which the page of `address` has a block. */
static unsigned phases_of(uintptr_t address) {
  Page *page = page_of(address);
  unsigned phases = 0;
  for (unsigned phase = 0; page && phase < PHASES; phase++)
    phases |= (atomic_load_explicit(&(*page)[phase], memory_order_relaxed) != NULL) << phase;
  return phases;
}

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static void clear_within_page(uintptr_t address, size_t size, bool release) {
  for (unsigned phases = phases_of(address); phases; phases &= phases - 1) {
    unsigned phase = __builtin_ctz(phases);
    if (release && size == PAGE) {
      release_block(&(*page_of(address))[phase]);
      continue;
    }
    for (size_t at = (phase - address) % PHASES; at < size; at += PHASES) {
      BmoaNumber *cell = find_cell(address + at);
      if (cell->type)
        cell->type = BMOA_TYPE_NONE;
    }
  }
}

void bmoa_clear(void *address, size_t size) {
  for (size_t done = 0, step; done < size; done += step) {
    uintptr_t at = (uintptr_t)address + done;
    size_t unit = page_of(at) ? PAGE : REGION;
    step = smaller(size - done, unit - at % unit);
    clear_within_page(at, step, size >= RELEASE_FROM);
  }
}

static void copy_cell(uintptr_t to, uintptr_t from) {
  const BmoaNumber *source = find_cell(from);
  bool filled = source && source->type;
  BmoaNumber *target = filled ? make_cell(to) : find_cell(to);
  if (filled) {
    fill_cell(target, source, source->type, source->tag);
  } else if (target && target->type) {
    target->type = BMOA_TYPE_NONE;
  }
}

static void copy_within_pages(uintptr_t to, uintptr_t from, size_t size, bool backwards) {
  unsigned of_source = phases_of(from) * 0x101U >> from % PHASES;
  unsigned of_target = phases_of(to) * 0x101U >> to % PHASES;
  unsigned offsets = (of_source | of_target) & 0xffU;
  for (size_t i = 0; offsets && i < size; i++) {
    size_t at = backwards ? size - 1 - i : i;
    if (offsets >> at % PHASES & 1)
      copy_cell(to + at, from + at);
  }
}

void bmoa_copy(void *to, const void *from, size_t size) {
  uintptr_t target = (uintptr_t)to;
  uintptr_t source = (uintptr_t)from;
  bool backwards = target - source < size;
  for (size_t left = target == source ? 0 : size, step; left; left -= step) {
    size_t at = size - left;
    if (backwards) {
      step = smaller(left, 1 + smaller((target + left - 1) % PAGE, (source + left - 1) % PAGE));
      at = left - step;
    } else {
      step = smaller(left, smaller(PAGE - (target + at) % PAGE, PAGE - (source + at) % PAGE));
    }
    copy_within_pages(target + at, source + at, step, backwards);
  }
}

void shadow_note_term(Shadow *total, const Shadow *x, const Shadow *y) {
  (void)total, (void)x, (void)y;
}

void shadow_blame_sum(BmoaSite *site, BmoaType type, const void *address, Shadow *total) {
  (void)site, (void)type, (void)address, (void)total;
}

void shadow_report_blame(BmoaType type, const void *address, const Shadow *shadow,
                         BmoaReference *reference) {
  (void)type, (void)address, (void)shadow, (void)reference;
}
