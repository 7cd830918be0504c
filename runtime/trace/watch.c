/* What a call into a library does: what it is pointed to, whether it rounds, what it writes. */
#include "trace/trace.h"

#include <fenv.h>
#include <malloc.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* The kernel moves each of these at random, together with what lies around it. */
enum { STACK = 1, HEAP, PROGRAM, LIBRARIES, ANCHOR_END };
static uintptr_t anchors[ANCHOR_END];

/* What a search may cost. A function that has not rounded in so many calls is not searched again.
 */
enum { SEARCHED_BYTES = 64 << 20, SEARCHED_PAGES_IN_ALL = 1 << 20, MAX_EXACT_CALLS = 16 };

static _Thread_local struct {
  uint64_t pointers[BMOA_TRACE_ADDRESSES], pointees[BMOA_TRACE_ADDRESSES];
  uint8_t watched[BMOA_RESULT_BYTES];
  fexcept_t inexact;
  bool is_open;
  bool may_bring_bytes; /* those that are looked for anywhere were not there before it */
} call;

void bmoa_find_anchors(void) {
  anchors[STACK] = (uintptr_t)__builtin_frame_address(0);
  anchors[HEAP] = (uintptr_t)sbrk(0) - mallinfo2().arena;
  anchors[PROGRAM] = getauxval(AT_PHDR);
  anchors[LIBRARIES] = (uintptr_t)anchors;
}

static uint64_t magnitude(int64_t offset) {
  return offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
}

BmoaAddress bmoa_anchored(uint64_t address) {
  BmoaAddress nearest = {0};
  for (unsigned anchor = STACK; address && anchor < ANCHOR_END; anchor++) {
    int64_t offset = (int64_t)(address - anchors[anchor]);
    /* What lies just below the heap is a large variable of the program. */
    if (anchor == HEAP && offset < 0)
      continue;
    if (!nearest.anchor || magnitude(offset) < magnitude(nearest.offset))
      nearest = (BmoaAddress){anchor, offset};
  }
  return nearest;
}

bool bmoa_is_watching(const BmoaTraceThread *thread) {
  BmoaStream stream = 0;
  return bmoa_order->watched.anchor && !thread->is_marked && bmoa_own_stream(&stream) &&
         stream == bmoa_order->mark_stream;
}

/* A page that was never touched holds nothing of interest, and may not be readable. */
static bool is_resident(uintptr_t address) {
  uintptr_t page = address - (address % (uintptr_t)getpagesize());
  unsigned char state = 0;
  return page && mincore((void *)page, 1, &state) == 0 && (state & 1);
}

static void peek(uintptr_t address, void *bytes, size_t size) {
  if (is_resident(address) && is_resident(address + size - 1))
    memcpy(bytes, (const void *)address, size);
  else
    memset(bytes, 0, size);
}

static void peek_watched(uint8_t *bytes) {
  peek(anchors[bmoa_order->watched.anchor] + (uintptr_t)bmoa_order->watched.offset, bytes,
       bmoa_order->watched_bytes);
}

/* Nobody says how long an array is, so this looks as far as the memory goes. */
static bool is_behind(uintptr_t start) {
  static size_t pages_left = SEARCHED_PAGES_IN_ALL;
  uintptr_t page_bytes = (uintptr_t)getpagesize();
  uintptr_t end = start;
  for (; pages_left && end - start < SEARCHED_BYTES && is_resident(end); pages_left--)
    end += page_bytes - (end % page_bytes);
  return end > start && memmem((const void *)start, end - start, &bmoa_order->watched.offset,
                               bmoa_order->watched_bytes);
}

/* A Fortran descriptor begins with the address of its array. */
static bool is_in_arguments(void) {
  for (size_t i = 0; i < BMOA_TRACE_ADDRESSES; i++)
    if (is_behind((uintptr_t)call.pointers[i]) || is_behind((uintptr_t)call.pointees[i]))
      return true;
  return false;
}

void bmoa_begin_call(BmoaTraceThread *thread, uint32_t site) {
  for (size_t i = 0; i < BMOA_TRACE_ADDRESSES; i++) {
    call.pointers[i] = i < bmoa_site_order(site)->address_count ? thread->addresses[i] : 0;
    peek((uintptr_t)call.pointers[i], &call.pointees[i], sizeof *call.pointees);
  }
  bool searches = bmoa_order->watched.anchor == BMOA_ANYWHERE;
  if (bmoa_is_watching(thread) && !searches)
    peek_watched(call.watched);
  call.may_bring_bytes = searches && bmoa_is_watching(thread) && !thread->writer.at.site &&
                         bmoa_tally(thread, site)->exact_calls < MAX_EXACT_CALLS &&
                         !is_in_arguments();
  thread->has_returned = false;
  call.is_open = true;
  fegetexceptflag(&call.inexact, FE_INEXACT);
  feclearexcept(FE_INEXACT);
}

bool bmoa_end_call(BmoaTraceThread *thread, uint32_t site, BmoaDetail *detail, uint8_t *written) {
  bool is_own = thread->has_returned || !call.is_open;
  bool has_rounded = fetestexcept(FE_INEXACT);
  if (!has_rounded && call.is_open)
    fesetexceptflag(&call.inexact, FE_INEXACT);
  call.is_open = false;
  detail->flags |= is_own ? BMOA_RAN_OWN_CODE : has_rounded ? BMOA_HAS_ROUNDED : 0;
  bmoa_tally(thread, site)->exact_calls += is_own || !has_rounded;
  memcpy(detail->pointees, call.pointees, sizeof call.pointees);
  if (is_own || !bmoa_is_watching(thread))
    return false;
  if (bmoa_order->watched.anchor == BMOA_ANYWHERE) {
    memcpy(written, &bmoa_order->watched.offset, bmoa_order->watched_bytes);
    return call.may_bring_bytes && has_rounded && is_in_arguments();
  }
  peek_watched(written);
  return memcmp(written, call.watched, bmoa_order->watched_bytes) != 0;
}
