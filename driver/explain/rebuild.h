/* Tries a remedy as the user would apply it: compiled from source, with nothing of the search. */
#pragma once

#include "explain/analysis.h"

typedef struct {
  const char *policy;       /* its text, or NULL */
  const Plan *plan;         /* if given, the policy or `flags` change only what this names */
  BmoaMechanisms flags_off; /* switched off by the compiler's own flags */
  bool strict;              /* all of the strict flags instead */
  char *const *flags;       /* or NULL */
  bool suspects_only;       /* the flags go to the suspects, not to the whole build */
} Remedy;

Trial *remedy_try(const Analysis *analysis, const Remedy *remedy, Side side, unsigned repeat,
                  GError **error);

/* If the remedy gives the baseline's bits, or makes two compilers agree, `record` receives a new
 * record about `subject` with its flags. Otherwise it receives NULL. */
bool remedy_verify(Analysis *analysis, const Remedy *remedy, const char *subject, json_t **record,
                   GError **error);
