/* A pack is one file, compressed against another: its base. Both are known by their digests.
 *
 * It starts with "BMOAPACK1", a DeltaMethod and the base's digest, or as many dashes for none. Each
 * block follows as its size, then the size and the zstd frame of each of its two DeltaParts. A size
 * of zero ends it. Sizes have 4 bytes, little-endian. */
#pragma once

#include "support/base.h"

/* Of the pack for the file with `digest`. */
char *pack_path(const char *folder, const char *digest);

/* A file at hand. */
typedef struct {
  const char *path, *digest;
} PlainFile;

/* Replaces `pack` at once or not at all. Takes the best base among `candidates`, or none. */
bool pack_write(const char *pack, const char *plain, const PlainFile *candidates, size_t count,
                GError **error);
/* The digest of the base, which is empty if there is none. */
char *pack_read_base(const char *pack, GError **error);
/* `base` is the path of that file, or NULL. Makes `plain` at once or not at all. */
bool pack_unpack(const char *pack, const char *base, const char *plain, GError **error);
