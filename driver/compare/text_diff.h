/* Finds what differs between two texts, apart from noise and from printouts of observed values. */
#pragma once

#include "compare/echoes.h"

typedef enum { TEXT_NUMBER, TEXT_WORDING, TEXT_ORDER } TextChangeKind;

typedef struct {
  TextChangeKind kind;
  Span lines[2]; /* without data where a run lacks the line */
  size_t line_number;
  /* For TEXT_NUMBER: */
  Span numbers[2];
  guint64 wording; /* with `column`, where the number stands in any run */
  unsigned column;
} TextChange;

typedef struct {
  GBytes *texts[2];  /* mapped files */
  bool cut_short[2]; /* the run was stopped, so that lines may have been lost from its buffers */
  bool unordered;    /* threads or processes wrote the lines in any order */
  Echoes *echoes;
  /* Whether a line that the other run lacks is known to vary. */
  bool (*is_unstable)(Span line, void *context);
  /* Returns false to stop. */
  bool (*visit)(const TextChange *change, void *context);
  void *context;
} TextDiff;

/* False if it was stopped. */
bool text_diff(const TextDiff *diff);
