/* What a function did on one input, and the text that keeps it. */
#pragma once

#include "execute/signature.h"

typedef struct {
  guint32 number;
  CallEnd end;
  guint32 import;
  guint64 size; /* the input's largest count */
  guint32 digest;
  bool is_brief;  /* only its end and the digest's last byte are known */
  guint64 values; /* how many it returned and stored */
  unsigned sample_count;
  Value samples[2];
} Outcome;

/* What a function did on all its inputs. */
typedef struct {
  GArray *outcomes; /* of Outcome */
  CallCell parity[CALL_PARITY_CELLS];
} Behaviour;

/* Of the outcomes that returned. A line is "NUMBER DIGEST VALUES PLACE=BITS..." for a few inputs,
 * "NUMBER+ " and a byte each for a run of the others, or "parity CELL BASE64". */
GStrv behaviour_format(const GArray *outcomes, const CallCell *parity);
/* Adds what one line holds. False if it is damaged. */
bool behaviour_parse(const char *line, Behaviour *behaviour);

bool behaviour_has_parity(const Behaviour *behaviour, const GArray *parity);

/* Whether its end says nothing of what the function would have given. */
bool outcome_is_obstacle(const Outcome *outcome);

/* For bmoa-call's answers. The first two step over one more character. */
guint64 take_number(const char **text, unsigned base);
Value take_value(const char **text);
void outcome_read_results(const char *text, Outcome *outcome);
