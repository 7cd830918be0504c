/* Digests that show a result folder to be as it was written. They reveal accidents and edits; only
 * recomputing a claim guards against someone who also rewrites the digests. */
#pragma once

#include "variants/store.h"

/* Of all of a record but its "seal", and of how many records there are. */
char *seal_of_record(const json_t *record, size_t record_count);

/* Of a file's content, or of the names and contents below a plain folder. With a `store`, a file
 * that several of its runs share is read once. */
char *seal_of_evidence(const char *path, Store *store, GError **error);
