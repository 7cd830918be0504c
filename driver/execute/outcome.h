/* What a function did on one input, and the text that keeps it. */
#pragma once

#include "execute/signature.h"

typedef struct {
  guint32 number;
  CallEnd end;
  guint32 import;
  guint64 size; /* the input's largest count */
  guint32 digest;
  bool is_brief;  /* only the digest's last byte is known */
  guint64 values; /* how many it returned and stored */
  unsigned sample_count;
  Value samples[2];
} Outcome;

/* Of an array of Outcome, those that returned. A line is "NUMBER DIGEST VALUES [PLACE=BITS]...", or
 * "NUMBER -" for END_NOT_IN_PLACE, or for a run of bulk inputs "NUMBER+ " and a byte for each. */
GStrv outcomes_format(const GArray *outcomes);
/* Appends those of one line. False if it is damaged. */
bool outcomes_parse(const char *line, GArray *outcomes);

/* For bmoa-call's answers. The first two step over one more character. */
guint64 take_number(const char **text, unsigned base);
Value take_value(const char **text);
void outcome_read_results(const char *text, Outcome *outcome);
