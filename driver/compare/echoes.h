/* Recognizes numbers in text as printouts of observed values, which are compared by their bits and
 * must not be reported a second time. */
#pragma once

#include "compare/alignment.h"
#include "compare/span.h"

typedef struct Echoes Echoes;

/* Cheap: values are gathered when they are first asked for. */
Echoes *echoes_new(const Alignment *alignment);
void echoes_free(Echoes *echoes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Echoes, echoes_free)

/* Whether two numbers, one from each run, differ only because observed values do. */
bool echoes_explain_change(Echoes *echoes, const Span numbers[2]);
/* Whether a line of one run (0 or 1) prints a value that the other run lacks. */
bool echoes_explain_line(Echoes *echoes, int side, Span line);
