/* A run's folder may hold, in place of a large file, its digest at the same path below
 * PACKED_FILES. The file is then in a pack. Readers get a plain twin of such a folder. */
#pragma once

#include "support/base.h"

#define PACKED_FILES "packed"

/* Smaller files are neither shared nor packed. */
enum { LARGE_FILE_BYTES = 8 << 10 };

typedef struct {
  char *packs;   /* the folder that holds them */
  char *scratch; /* for plain files and twins, which stay there; made when it is needed */
} PackSource;

bool run_is_packed(const char *folder);
/* `folder` itself if nothing in it is packed, or else its twin. Safe to call from several threads.
 */
char *packed_run_open(const PackSource *source, const char *folder, GError **error);

/* The digest that stands for the file at `relative`, or NULL. */
char *packed_run_digest(const char *folder, const char *relative);
/* Puts the digest in place of the file. The folder can be read at every moment. */
bool packed_run_replace(const char *folder, const char *relative, const char *digest,
                        GError **error);
