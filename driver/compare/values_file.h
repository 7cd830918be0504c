/* Reads the file of one observed process (see abi/values.h), trusting none of it. */
#pragma once

#include "compare/value.h"

typedef struct {
  size_t first, count; /* elements of the series */
  const char *slots;
  const BmoaPlace *places;
  const BmoaReference *references; /* NULL unless shadowed */
} Chunk;

typedef struct Process Process;

/* The values of one site. */
typedef struct Series {
  const Process *process;
  guint number; /* its index in the process */
  BmoaSiteRecord site;
  const char *label, *format;
  const struct Series *key_series; /* where the keys of its places come from, or NULL */
  GArray *chunks;                  /* of Chunk; none is empty */
  size_t count;
  char *key; /* the same in every run: equal keys are the same output */
  /* Set by the observation. */
  char *id;     /* for people */
  guint64 hash; /* of its process and key */
} Series;

typedef struct {
  const BmoaWritten *entries; /* their types are not checked */
  size_t count;
} WrittenSpan;

struct Process {
  GBytes *bytes;
  BmoaValuesHeader header;
  GPtrArray *series;  /* in the order of their first values */
  GHashTable *by_key; /* of Series */
  GArray *written;    /* of WrittenSpan */
  bool is_of_files;   /* it is none of the run's, and holds what was unpacked from its files */
  /* Set by the observation. */
  guint number;
  char *path; /* of its file */
  char *command;
  char *role;   /* tells apart the processes of one command */
  char *prefix; /* of its ids */
};

/* `bytes` are aligned to 8, and the process keeps a reference to them. If the file `may_be_cut`,
 * as after a timeout, it ends with its last whole record. */
Process *process_parse(GBytes *bytes, bool may_be_cut, GError **error);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

typedef struct {
  Value value;
  BmoaPlace place;
  const BmoaReference *reference; /* not validated; NULL unless shadowed */
} Element;

/* From bmoa.h, a function's result or a binary file, and so never printed. */
static inline bool series_is_named(const Series *series) {
  return series->process->is_of_files || g_str_equal(series->label, series->format);
}

/* `index` is below the series' count. */
const Chunk *series_chunk_at(const Series *series, size_t index);
Element series_element(const Series *series, size_t index);
