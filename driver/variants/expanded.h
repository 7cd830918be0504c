/* A C or C++ unit after preprocessing. It can be edited, headers included, while the user's files
 * stay as they are. Its macros do not follow the flags of a later compile. */
#pragma once

#include "variants/compile.h"
#include "variants/facts.h"

typedef struct Expanded Expanded;

/* With `flags` after the unit's own. The store owns the result. */
const Expanded *expanded_of(Store *store, const Unit *unit, char *const *flags, GError **error);
/* Only its text, which is not kept. */
char *expanded_text_of(Store *store, const Unit *unit, char *const *flags, GError **error);
/* Reads `# 12 "file" 1`, which gives the place of the next line. False for any other line. */
bool expanded_read_marker(const char *line, const char *directory, Place *place);

/* Either text may be NULL. */
typedef struct {
  const FunctionFacts *function;
  const char *attribute; /* goes before its name */
  char *const *pragmas;  /* start its body */
} Annotation;

/* Whether the function's name stands where its facts say, and a body follows. */
bool expanded_defines(const Expanded *expanded, const FunctionFacts *function);
/* The text with `annotations`, an array of Annotation. Every line keeps its number. */
char *expanded_annotate(const Expanded *expanded, const GArray *annotations);

/* `unit` with `text`, which is preprocessed, as its source. The store owns the result. */
const Unit *expanded_unit(Store *store, const Unit *unit, const char *text, GError **error);
