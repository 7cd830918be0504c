#include "divergence/trace.h"

#include "support/files.h"

/* The event at or after `*offset`, which moves past it; NULL at the end of the log. */
static const BmoaCheckpoint *next_event(const Stream *stream, guint64 *offset) {
  const char *bytes = g_mapped_file_get_contents(stream->file);
  while (*offset + sizeof(BmoaCheckpoint) <= stream->head->log_end) {
    const BmoaCheckpoint *event = (const BmoaCheckpoint *)(bytes + *offset);
    guint64 room = BMOA_LOG_CHUNK - (*offset % BMOA_LOG_CHUNK);
    if (room < sizeof *event || !event->kind) {
      *offset += room;
      continue;
    }
    *offset += event->kind == BMOA_EVENT_DETAIL ? sizeof(BmoaDetail) : sizeof *event;
    return *offset <= stream->head->log_end ? event : NULL;
  }
  return NULL;
}

static void index_events(Stream *stream, unsigned site_count) {
  guint *firsts = stream->first_events = g_new0(guint, site_count + 2);
  const BmoaCheckpoint *event = NULL;
  for (guint64 offset = stream->head->log_start; (event = next_event(stream, &offset));)
    if (event->site < site_count)
      firsts[event->site + 2]++;
  for (unsigned site = 2; site < site_count + 2; site++)
    firsts[site] += firsts[site - 1];
  stream->events = g_new(const BmoaCheckpoint *, firsts[site_count + 1] + 1);
  for (guint64 offset = stream->head->log_start; (event = next_event(stream, &offset));)
    if (event->site < site_count)
      stream->events[firsts[event->site + 1]++] = event;
}

static void add_stream(Trace *trace, const char *path, BmoaStream id, unsigned site_count) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  gsize size = file ? g_mapped_file_get_length(file) : 0;
  if (size < sizeof(BmoaTraceThread) + (site_count * sizeof(BmoaTally)))
    return;
  const BmoaTraceThread *head = (const BmoaTraceThread *)g_mapped_file_get_contents(file);
  if (head->log_start % BMOA_LOG_CHUNK || (head->log_end > head->log_start && head->log_end > size))
    return;
  Stream stream = {id, g_steal_pointer(&file), head, (const BmoaTally *)(head + 1), NULL, NULL};
  index_events(&stream, site_count);
  g_array_append_val(trace->streams, stream);
}

static void stream_clear(gpointer data) {
  Stream *stream = data;
  g_mapped_file_unref(stream->file);
  g_free((gpointer)stream->events);
  g_free(stream->first_events);
}

static int by_id(gconstpointer a, gconstpointer b) {
  BmoaStream x = ((const Stream *)a)->id;
  BmoaStream y = ((const Stream *)b)->id;
  return (x > y) - (x < y);
}

Trace *trace_open(Trial *trial, unsigned site_count) {
  Trace *trace = g_new(Trace, 1);
  *trace = (Trace){trial, g_array_new(FALSE, FALSE, sizeof(Stream)), 0};
  g_array_set_clear_func(trace->streams, stream_clear);
  g_autofree char *folder = g_build_filename(trial->folder, "values", NULL);
  g_auto(GStrv) names = folder_names(folder);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL);
    if (g_str_has_prefix(*name, BMOA_TRACE_PREFIX))
      add_stream(trace, path, g_ascii_strtoull(*name + strlen(BMOA_TRACE_PREFIX), NULL, 10),
                 site_count);
  }
  g_array_sort(trace->streams, by_id);
  for (unsigned site = 1; site < site_count; site++)
    trace->busy_streams = MAX(trace->busy_streams, trace_total(trace, site).streams);
  return trace;
}

void trace_free(Trace *trace) {
  if (!trace)
    return;
  g_array_unref(trace->streams);
  trial_unref(trace->trial);
  g_free(trace);
}

const Stream *trace_stream(const Trace *trace, BmoaStream id) {
  guint index = 0;
  return g_array_binary_search(trace->streams, &(Stream){.id = id}, by_id, &index)
             ? &g_array_index(trace->streams, Stream, index)
             : NULL;
}

const BmoaDetail *trace_detail(const Trace *trace, BmoaStream stream, unsigned site,
                               guint64 execution) {
  const Stream *own = trace_stream(trace, stream);
  for (guint i = own ? own->first_events[site] : 0; own && i < own->first_events[site + 1]; i++)
    if (own->events[i]->kind == BMOA_EVENT_DETAIL && own->events[i]->execution == execution)
      return (const BmoaDetail *)own->events[i];
  return NULL;
}

static void add_tally(Total *total, const BmoaTally *tally, guint64 count, guint64 digest) {
  total->count += count;
  total->digest += tally->is_digested ? digest : 0;
  total->is_digested |= tally->is_digested;
  total->operand_digests[0] += tally->operand_digests[0];
  total->operand_digests[1] += tally->operand_digests[1];
  total->is_too_far |= tally->tape_fault == BMOA_TAPE_TOO_FAR;
  total->chained += tally->chained;
  total->most = MAX(total->most, count);
  total->latest = MAX(total->latest, tally->latest);
  total->streams += count > 0;
}

Total trace_total(const Trace *trace, unsigned site) {
  Total total = {0};
  FOR_EACH (const Stream, stream, trace->streams)
    add_tally(&total, &stream->tallies[site], bmoa_count(&stream->tallies[site]),
              stream->tallies[site].digest);
  return total;
}

Total trace_total_at_mark(const Trace *trace, unsigned site, BmoaStream marked) {
  Total total = {0};
  FOR_EACH (const Stream, stream, trace->streams) {
    const BmoaTally *tally = &stream->tallies[site];
    if (bmoa_stream_process(stream->id) <= bmoa_stream_process(marked))
      add_tally(&total, tally, stream_count_at_mark(stream, site),
                stream->head->is_marked ? tally->marked_digest : tally->digest);
  }
  return total;
}
