/* The first part of comparator_learn: what decides which files and lines stand for each other. Each
 * function appends what it sets aside to `list`. */
#pragma once

#include "compare/changes.h"

/* Two runs of one program. */
typedef struct {
  Comparator *comparator;
  const Alignment *runs;
  const char *reason;
  json_t *list;
} Repeat;

/* Words in the names of files that vary. */
void learn_varying_names(const Repeat *repeat);
/* Texts whose lines come in another order. */
void learn_varying_order(const Repeat *repeat);
/* Words in lines that vary, but not in the files whose hashes `spared` holds. */
void learn_varying_words(const Repeat *repeat, GHashTable *spared);
/* The text that a marked build, the other run, has marked. `side` is 0 for the baseline. */
void learn_marked_text(const Repeat *repeat, int side);

/* Whether a marked build would turn one integer into the other. */
bool differs_by_mark(long double plain, long double marked);
/* An entry of a RunGroup's `set_aside`. */
json_t *set_aside_entry(const char *id, const char *reason, const char *first, const char *second);
json_t *set_aside_change(const Change *change, const Alignment *runs, const char *reason);
