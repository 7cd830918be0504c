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

static _Thread_local struct {
  uint64_t pointees[BMOA_TRACE_ADDRESSES];
  uint8_t watched[BMOA_RESULT_BYTES];
  fexcept_t inexact;
  bool is_open;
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

/* Memory that is not mapped reads as zeros. */
static void peek(uintptr_t address, void *bytes, size_t size) {
  uintptr_t page = address - (address % (uintptr_t)getpagesize());
  unsigned char resident[2];
  memset(bytes, 0, size);
  if (page && mincore((void *)page, address + size - page, resident) == 0 && (resident[0] & 1))
    memcpy(bytes, (const void *)address, size);
}

static void peek_watched(uint8_t *bytes) {
  peek(anchors[bmoa_order->watched.anchor] + (uintptr_t)bmoa_order->watched.offset, bytes,
       bmoa_order->watched_bytes);
}

void bmoa_begin_call(BmoaTraceThread *thread, uint32_t site) {
  for (size_t i = 0; i < BMOA_TRACE_ADDRESSES; i++)
    peek(i < bmoa_site_order(site)->address_count ? (uintptr_t)thread->addresses[i] : 0,
         &call.pointees[i], sizeof *call.pointees);
  if (bmoa_is_watching(thread))
    peek_watched(call.watched);
  thread->has_returned = false;
  call.is_open = true;
  fegetexceptflag(&call.inexact, FE_INEXACT);
  feclearexcept(FE_INEXACT);
}

bool bmoa_end_call(const BmoaTraceThread *thread, BmoaDetail *detail, uint8_t *written) {
  bool is_own = thread->has_returned || !call.is_open;
  bool has_rounded = fetestexcept(FE_INEXACT);
  if (!has_rounded && call.is_open)
    fesetexceptflag(&call.inexact, FE_INEXACT);
  call.is_open = false;
  detail->flags |= is_own ? BMOA_RAN_OWN_CODE : has_rounded ? BMOA_HAS_ROUNDED : 0;
  memcpy(detail->pointees, call.pointees, sizeof call.pointees);
  if (is_own || !bmoa_is_watching(thread))
    return false;
  peek_watched(written);
  return memcmp(written, call.watched, bmoa_order->watched_bytes) != 0;
}
