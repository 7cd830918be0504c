/* What one traced run has left. */
#pragma once

#include "divergence/sites.h"
#include "variants/engine.h"

/* One thread's file. */
typedef struct {
  BmoaStream id;
  GMappedFile *file;
  const BmoaTraceThread *head;
  const BmoaTally *tallies;      /* for each site */
  const BmoaCheckpoint **events; /* by site, and then in their order */
  guint *first_events;           /* for each site, and one more */
} Stream;

typedef struct {
  Trial *trial;
  GArray *streams;       /* of Stream, by id */
  unsigned busy_streams; /* the most that run any one site */
} Trace;

/* Takes `trial`. A file that was cut short, as after a timeout, is left out. */
Trace *trace_open(Trial *trial, unsigned site_count);
/* `trace` may be NULL. */
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* Or NULL. */
const Stream *trace_stream(const Trace *trace, BmoaStream id);
/* Or NULL, if the run did not come to that execution or kept no detail of it. */
const BmoaDetail *trace_detail(const Trace *trace, BmoaStream stream, unsigned site,
                               guint64 execution);

/* A site's tallies, added up over threads and ranks. */
typedef struct {
  guint64 count, digest, operand_digests[2], chained;
  guint64 most, latest; /* the largest of any one stream */
  unsigned streams;     /* that have run it */
  bool is_digested;     /* or else `digest` is 0 */
  bool is_too_far;      /* a replay has first failed at a short entry of its tape */
} Total;

Total trace_total(const Trace *trace, unsigned site);
static inline bool totals_differ(Total a, Total b) {
  return a.count != b.count || a.digest != b.digest;
}
/* The same up to the run's mark, which stood in the stream `marked`. */
Total trace_total_at_mark(const Trace *trace, unsigned site, BmoaStream marked);
static inline guint64 stream_count_at_mark(const Stream *stream, unsigned site) {
  const BmoaTally *tally = &stream->tallies[site];
  return stream->head->is_marked ? tally->marked_count : bmoa_count(tally);
}
