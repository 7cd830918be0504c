/* Takes the arrays out of the HDF5 and NumPy files that a run has left, so that they are compared
 * as values, by name and index.
 *
 * A program of its own does that, as the HDF5 library is slow to load and may crash on a damaged
 * file. It starts in the run's folder, and adds a values file to those of the run. For each file
 * that it could read whole it writes a listing, a text with all else that the file holds, which is
 * compared in its place. */
#pragma once

#include "support/base.h"

#define UNPACKER "bmoa-unpack"
/* The paths of the files in the run's folder, each ended by a NUL; and the listing of the Nth. */
#define UNPACKED_LIST "values/unpacked"
#define UNPACKED_LISTING "values/listing-%zu"

#define MAGIC_OF_HDF5 "\x89HDF\r\n\x1a\n"
#define MAGIC_OF_NUMPY "\x93NUMPY"

/* `result` is a run's folder with its files. Sets `did` if there was any such file. */
bool unpack_files(const char *result, bool *did, GError **error);
