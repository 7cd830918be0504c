/* An explanation as a diagnostic of one screen, made from its records alone. */
#pragma once

#include "support/style.h"

/* `directory` is the result folder, as the reader should see it. */
void terminal_report(FILE *stream, const json_t *records, const char *directory);

/* The parts on the failure and the worst outputs, and on culprits. */
void terminal_outputs(FILE *stream, const json_t *summary, const char *against);
void terminal_culprits(FILE *stream, const json_t *records, const json_t *summary);

/* What a culprit with a `divergence` or a `folded_call` has below its source line. */
void terminal_divergence(FILE *stream, const json_t *record);
/* For a culprit of the summary: one line on its pass if `most_lines` is 0; or else all of its
 * passes, with so many lines of code before and after one. */
void terminal_passes(FILE *stream, const json_t *culprit, const json_t *program, size_t most_lines);
/* A line for each cause that is no mechanism. Returns whether there was one. */
bool terminal_causes(FILE *stream, const json_t *summary);

/* The part on where digits are lost, if any are. */
void terminal_amplifiers(FILE *stream, const json_t *records);

/* The caveats, one on each line. `program` is the record on the whole program. */
void terminal_notes(FILE *stream, const json_t *summary, const json_t *program);

/* What the fix achieves: "the test passes", or the like. */
const char *what_returns(const json_t *summary);
/* "strict" or "baseline". */
const char *baseline_word(const json_t *summary);
Style style_of_severity(const char *severity);

/* The string at `key`, or "" for the records of a damaged folder. */
const char *shown_text(const json_t *object, const char *key);

/* These take the program's record. "the strict build", or "the baseline (...)". */
char *terminal_baseline(const json_t *program);
/* For "baseline" or "candidate": its processor if the other has another, and else that word. */
const char *terminal_side(const json_t *program, const char *side);
/* What the sides had in common, and how to vary it; or NULL. */
char *terminal_untried(const json_t *program);
/* What both sides put out with a remedy; NULL against the strict build. */
char *terminal_result_of_fix(const json_t *fix);
