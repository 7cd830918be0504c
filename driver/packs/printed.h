/* DELTA_PRINTED: a run's text repeats the numbers of its values file, so it need only say which of
 * them each word prints, and with how many digits. */
#pragma once

#include "packs/delta.h"

/* The base for that method: the magnitudes in a values file as doubles, in the order of the output.
 * NULL if `bytes` are no such file. */
GBytes *printed_base(GBytes *bytes);

/* These are for delta_encode and delta_decode. */
void printed_encode(Delta *delta, const guint8 *block, size_t size, const DeltaParts *parts);
bool printed_decode(Delta *delta, const DeltaParts *parts, guint8 *block, size_t size);
