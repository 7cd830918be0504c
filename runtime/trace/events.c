/* Carries out the order for an execution that is due, and finds the next one that is. */
#include "trace/trace.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#define NEVER UINT64_MAX

/* An execution that has been counted. */
typedef struct {
  BmoaTraceThread *thread;
  uint32_t site;
  const BmoaSiteOrder *order;
  BmoaTally *tally;
  uint64_t number;
  BmoaStream stream;
} Execution;

static uint64_t earlier(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

/* Each of these gives the first execution from `number` on that it is about. */
static uint64_t next_in_span(BmoaSpan span, uint64_t stride, uint64_t number) {
  if (number > span.end)
    return NEVER;
  uint64_t first = span.start + 1;
  uint64_t done = number > first ? number - first : 0;
  return earlier(first + ((done + stride - 1) / stride * stride), span.end);
}

static uint64_t next_in_window(const Execution *now, uint64_t number) {
  return now->stream == now->order->stream
             ? next_in_span(now->order->window, now->order->stride, number)
             : NEVER;
}

static uint64_t next_checkpoint(const Execution *now, uint64_t number) {
  if (!bmoa_order->checkpoint_bits || !now->order->result_bytes ||
      !(now->order->flags & BMOA_ORDER_DIGEST))
    return NEVER;
  int shift = 63 - __builtin_clzll(number) - (int)bmoa_order->checkpoint_bits;
  return shift <= 0 ? number : (((number - 1) >> shift) + 1) << shift;
}

static uint64_t next_mark(const Execution *now, uint64_t number) {
  BmoaStream marked = bmoa_order->mark_stream;
  bool is_for_thread = bmoa_stream_process(now->stream) == bmoa_stream_process(marked) &&
                       (bmoa_order->marks_each || (uint16_t)now->stream == (uint16_t)marked);
  return now->site == bmoa_order->mark_site && number <= bmoa_order->mark_execution && is_for_thread
             ? bmoa_order->mark_execution
             : NEVER;
}

static bool is_in_census(const Execution *now) {
  return (now->order->flags & BMOA_ORDER_CENSUS) && !now->thread->is_marked;
}

static bool is_watched_call(const Execution *now) {
  return (now->order->flags & BMOA_ORDER_IS_CALL) && bmoa_is_watching(now->thread);
}

static bool has_detail(const Execution *now, uint64_t number) {
  return (now->order->flags & BMOA_ORDER_DETAILS) && next_in_window(now, number) == number;
}

static uint64_t next_due(const Execution *now, uint64_t number) {
  if ((now->order->flags & BMOA_ORDER_DISTURB) || is_in_census(now) || is_watched_call(now))
    return number;
  return earlier(earlier(next_checkpoint(now, number), next_in_window(now, number)),
                 earlier(next_mark(now, number), next_in_span(now->order->tape, 1, number)));
}

static bool has_own_digest(const Execution *now) {
  return now->stream == now->order->stream && !(now->order->flags & BMOA_ORDER_DETAILS) &&
         now->number > now->order->window.start && now->number < now->order->window.end;
}

/* Tells traced code what to do up to the next execution that is due. */
static void schedule(const Execution *now) {
  now->tally->is_digested =
      (now->order->flags & (BMOA_ORDER_DIGEST | BMOA_ORDER_CENSUS)) || has_own_digest(now);
  now->tally->count_at_zero = next_due(now, now->number + 1) - 1;
  now->tally->left = now->tally->count_at_zero - now->number;
}

void bmoa_schedule_sites(BmoaTraceThread *thread, BmoaStream stream) {
  for (uint32_t site = 1; site < bmoa_order->site_count; site++)
    schedule(
        &(Execution){thread, site, bmoa_site_order(site), bmoa_tally(thread, site), 0, stream});
}

static void change_result(const Execution *now, uint32_t flags) {
  const BmoaSiteOrder *order = now->order;
  uint8_t *result = now->thread->result;
  for (size_t i = 0; (flags & BMOA_IS_INVALID) && i < order->result_bytes; i++)
    result[i] ^= (uint8_t)bmoa_order->fill;
  if (next_in_span(order->tape, 1, now->number) == now->number)
    bmoa_use_tape(now->thread, now->site, now->number - order->tape.start - 1);
  for (size_t i = 0; (order->flags & BMOA_ORDER_DISTURB) && i < order->result_bytes;
       i += order->lane_bytes)
    result[i + (order->disturbed_bit / 8)] ^= 1U << (order->disturbed_bit % 8);
}

static void take_census(const Execution *now, uint64_t result) {
  static _Thread_local uint64_t executions;
  size_t split = now->order->first_operand_bytes;
  const uint8_t *bytes = now->thread->operands;
  uint64_t operands[] = {bmoa_digest(bytes, split),
                         bmoa_digest(bytes + split, now->order->operand_bytes - split)};
  BmoaTally *tally = now->tally;
  tally->operand_digests[0] += operands[0];
  tally->operand_digests[1] += operands[1];
  tally->chained += operands[0] == tally->previous_result || operands[1] == tally->previous_result;
  tally->previous_result = result;
  tally->latest = ++executions;
}

/* One clock orders the events of all threads and processes. Within a thread there are no ties. */
static BmoaCheckpoint checkpoint_of(const Execution *now, BmoaEventKind kind) {
  static _Thread_local uint64_t last;
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  uint64_t time = ((uint64_t)clock.tv_sec * 1000000000) + (uint64_t)clock.tv_nsec;
  last = time > last ? time : last + 1;
  return (BmoaCheckpoint){kind, now->site, now->number, now->tally->digest, last};
}

static void describe(const Execution *now, uint32_t flags, uint32_t depth) {
  BmoaTraceThread *thread = now->thread;
  BmoaDetail detail = {.flags = flags, .position = bmoa_position(thread)};
  uint8_t written[BMOA_RESULT_BYTES] = {0};
  bool is_call = now->order->flags & BMOA_ORDER_IS_CALL;
  bool is_writer = is_call && bmoa_end_call(thread, now->site, &detail, written);
  for (size_t i = 0; !is_call && i < now->order->address_count; i++)
    detail.origins[i] = bmoa_anchored(thread->addresses[i]);
  detail.at = checkpoint_of(now, BMOA_EVENT_DETAIL);
  memcpy(detail.result, thread->result, now->order->result_bytes);
  memcpy(detail.operands, thread->operands, now->order->operand_bytes);
  for (uint32_t i = 0; i < depth && i < BMOA_SHOWN_FRAMES; i++)
    detail.callers[i] = thread->frames[depth - 1 - i] / sizeof(BmoaTally);
  if (has_detail(now, now->number))
    bmoa_log_event(thread, &detail, sizeof detail);
  if (is_writer) {
    thread->writer = detail;
    memcpy(thread->writer.result, written, sizeof written);
  }
}

static bool find_execution(BmoaTraceThread *thread, uint32_t offset, Execution *now) {
  uint32_t site = offset / sizeof(BmoaTally);
  BmoaTally *tally = bmoa_tally(thread, site);
  *now = (Execution){thread, site, bmoa_site_order(site), tally, bmoa_count(tally), 0};
  return site && bmoa_own_stream(&now->stream) && thread == __bmoa_trace_thread;
}

void __bmoa_trace_call(BmoaTraceThread *thread, uint32_t offset) {
  Execution now;
  int program_errno = errno;
  if (find_execution(thread, offset, &now) &&
      (has_detail(&now, now.number + 1) || is_watched_call(&now)))
    bmoa_begin_call(thread, now.site);
  errno = program_errno;
}

void __bmoa_trace_event(BmoaTraceThread *thread, uint32_t offset, uint32_t flags, uint32_t depth) {
  Execution now;
  if (!find_execution(thread, offset, &now))
    return;
  int program_errno = errno;
  uint64_t number = now.number;
  if (next_mark(&now, number) == number)
    bmoa_mark_threads();
  change_result(&now, flags);
  uint64_t result = bmoa_digest(thread->result, now.order->result_bytes);
  now.tally->digest = result + (now.tally->is_digested ? now.tally->digest : 0);
  if (is_in_census(&now))
    take_census(&now, result);
  if (has_detail(&now, number) || is_watched_call(&now)) {
    describe(&now, flags, depth);
  } else if (next_checkpoint(&now, number) == number || next_in_window(&now, number) == number) {
    BmoaCheckpoint checkpoint = checkpoint_of(&now, BMOA_EVENT_CHECKPOINT);
    bmoa_log_event(thread, &checkpoint, sizeof checkpoint);
  }
  schedule(&now);
  errno = program_errno;
}
