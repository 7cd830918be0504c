/* Makes each input once, as a file that every run reads and that the records cite. */
#pragma once

#include "matrix/experiment.h"

/* Serializes all the design's samples. */
bool samples_serialize(const Experiment *experiment, GError **error);

/* The serialized form of `text`, which has an x, or an x and a y, on each line. */
GBytes *sample_from_text(const char *text, size_t value_size, GError **error);

/* Of serialized bytes, as the harness checks it: 16 hex digits. */
char *sample_hash(GBytes *bytes);
