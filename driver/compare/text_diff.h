/* Finds what differs between two texts, apart from masked words and printouts of observed values.
 */
#pragma once

#include "compare/mask.h"
#include "compare/printouts.h"

typedef enum { TEXT_NUMBER, TEXT_WORDING, TEXT_ORDER } TextChangeKind;

typedef struct {
  Span text;     /* without data where a run lacks the line */
  Span compared; /* what its mask leaves */
  guint64 wording;
  size_t number;
} TextLine;

typedef struct {
  TextChangeKind kind;
  TextLine lines[2];
  /* For TEXT_NUMBER: */
  Span numbers[2];
  unsigned column;
} TextChange;

typedef struct {
  guint64 file;
  GBytes *texts[2];  /* mapped files */
  bool cut_short[2]; /* the run was stopped, so that lines may have been lost from its buffers */
  bool unordered;    /* the order of its lines varies */
  const TextMasks *masks; /* or NULL */
  Printouts *printouts;
  /* Whether lines like this one are known to come and go. */
  bool (*may_be_missing)(const TextLine *line, void *context);
  /* Returns false to stop. */
  bool (*visit)(const TextChange *change, void *context);
  void *context;
} TextDiff;

/* False if it was stopped. */
bool text_diff(const TextDiff *diff);
