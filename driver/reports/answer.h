/* The records of a result folder, checked, and the answer of the command that wrote them. */
#pragma once

#include "support/base.h"

#include <stdio.h>

typedef enum { ANSWER_EXPLAIN, ANSWER_MATRIX, ANSWER_SNAPSHOT } AnswerKind;
/* The names of their commands. */
extern const char *const answer_kind_names[];

typedef struct {
  AnswerKind kind;
  const char *directory; /* borrowed, as the user spelled it */
  json_t *records;
  json_t *json; /* what the command prints under --json */
  /* The record on the whole: the program's, the study's first, or the gate's. */
  const json_t *whole;
} Answer;

/* Fails, naming the record, if one is damaged or missing. */
Answer *answer_read(const char *directory, GError **error);
void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)

/* What the command printed. */
void answer_print(FILE *stream, const Answer *answer);
/* The same as plain text. */
char *answer_text(const Answer *answer);
/* The caveats in it, as a new array of texts. */
json_t *answer_notes(const Answer *answer);
/* By the id of each culprit that has a `divergence`, what the terminal says of that. */
json_t *answer_divergences(const Answer *answer);
/* The same for their passes, with all lines of code that the records keep. */
json_t *answer_passes(const Answer *answer);
