/* The words in which two run commands differ, and where those turn up again: in the names of files,
 * and in outputs such as "threads: 8". */
#pragma once

#include "compare/comparison.h"

/* The words that only one of two commands has, as "debug" and "release". */
GStrv run_words_of(const char *command, const char *other);
char *run_words_take_out(const char *text, char *const *words);
/* `text` with another number for each of `words` that is one. */
char *run_words_vary(const char *text, char *const *words);

/* An integer or a line of text that differs between two runs only in such words. */
typedef struct {
  char *id;
  char *texts[2];
} Restatement;

/* Of Restatement. Sets `others_differ` if another output deviates too. */
GArray *run_words_find(const Comparator *comparator, const Observation *base,
                       const Observation *changed, char *const *words, bool *others_differ);
