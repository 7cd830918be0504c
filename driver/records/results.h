/* A result folder: records.jsonl, the evidence that it cites, and the cache. */
#pragma once

#include "variants/store.h"

typedef struct {
  char *directory; /* absolute */
  Store *store;
  GHashTable *cited; /* names below evidence/ that the next records may refer to */
  GMutex mutex;      /* guards `cited` */
} Results;

/* Claims `directory`. Other files may be there, but none with one of our names. */
Results *results_open(const char *directory, GError **error);
void results_close(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_close)

/* These put something under evidence/, and return its path relative to the folder. Safe to call
 * from several threads. */
json_t *results_cite_json(Results *results, const char *kind, const json_t *value, GError **error);
json_t *results_cite_bytes(Results *results, const char *kind, const char *extension, GBytes *bytes,
                           GError **error);
json_t *results_cite_run(Results *results, const char *run_folder, GError **error);

/* Seals the records and replaces records.jsonl at once, then removes the evidence that only older
 * records cited and what the cache held in vain, and packs large runs. The store can only be closed
 * afterwards. */
bool results_publish(Results *results, const json_t *records, GError **error);

/* The records of a result folder, as an array. */
json_t *results_read(const char *directory, GError **error);
