/* The inside of the runtime of traced builds. */
#pragma once

#pragma GCC visibility push(default)
#include "abi/trace.h"
extern _Thread_local BmoaTraceThread *__bmoa_trace_thread;
#pragma GCC visibility pop

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Without an order, it has only the site that stands for all others. */
extern const BmoaTraceOrder *bmoa_order;

static inline const BmoaSiteOrder *bmoa_site_order(uint32_t site) {
  return (const BmoaSiteOrder *)(bmoa_order + 1) + site;
}
static inline BmoaTally *bmoa_tally(BmoaTraceThread *thread, uint32_t site) {
  return (BmoaTally *)(thread + 1) + site;
}

/* `bytes` can be read up to a multiple of 8. */
static inline uint64_t bmoa_digest(const uint8_t *bytes, size_t size) {
  uint64_t digest = 0;
  for (size_t at = 0; at < size; at += sizeof digest) {
    uint64_t word;
    memcpy(&word, bytes + at, sizeof word);
    digest =
        bmoa_digest_step(digest, size - at < 8 ? word & ((1ULL << 8 * (size - at)) - 1) : word);
  }
  return bmoa_digest_end(digest);
}

/* events.c */
/* For a thread that has run nothing yet. */
void bmoa_schedule_sites(BmoaTraceThread *thread, BmoaStream stream);

/* streams.c */
uint16_t bmoa_take_thread_number(void);
void bmoa_set_thread_number(uint16_t number);
/* False for a thread that has no file, as there were too many. */
bool bmoa_own_stream(BmoaStream *stream);
/* Appends to the log of the calling thread, which must have a file. */
void bmoa_log_event(BmoaTraceThread *thread, const void *event, size_t size);
/* Notes the tallies of all of the process's threads, or with `marks_each` of the calling one. */
void bmoa_mark_threads(void);
uint64_t bmoa_position(BmoaTraceThread *thread);
/* The site's tape of the calling thread: a new one, or the one to replay, which may be another
 * thread's. NULL if there is none. */
BmoaTape *bmoa_open_tape(uint32_t site, size_t size, uint64_t *is_borrowed);

/* tape.c */
/* Records the thread's result, or replaces it. `index` counts from the start of the site's tape. */
void bmoa_use_tape(BmoaTraceThread *thread, uint32_t site, uint64_t index);

/* files.c. All end the process if they fail, as its trace would be partial. */
/* NULL if there is no such file. */
void *bmoa_map_to_read(const char *path);
/* Maps a part of a file, and makes room for it. With `place`, it replaces what is mapped there. */
void *bmoa_map_to_write(const char *path, uint64_t offset, size_t size, void *place);
void *bmoa_map_blank(size_t size);
/* False if the file is there already. */
bool bmoa_claim_file(const char *path);

/* watch.c */
void bmoa_find_anchors(void);
BmoaAddress bmoa_anchored(uint64_t address);
/* Whether the calling thread watches memory, so that all of its calls are due. */
bool bmoa_is_watching(const BmoaTraceThread *thread);
/* Adds what __bmoa_trace_call has seen to the call's detail. If the call has changed the watched
 * bytes, it returns true and stores them in `written`. */
bool bmoa_end_call(BmoaTraceThread *thread, uint32_t site, BmoaDetail *detail, uint8_t *written);
void bmoa_begin_call(BmoaTraceThread *thread, uint32_t site);
