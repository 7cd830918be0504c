/* What is known of the code of a unit. Texts are interned, so equal ones are the same pointer. */
#pragma once

#include "support/mechanisms.h"

typedef struct {
  const char *file;
  int line;
} Place;

static inline bool place_equal(Place a, Place b) {
  return a.file == b.file && a.line == b.line;
}

typedef struct {
  Place place;
  BmoaMechanisms mechanisms; /* those for which a policy could change its code */
  const char *digest;        /* of what it computes */
} LineFacts;

typedef struct {
  const char *symbol;
  Place place;
} CallFacts;

/* Whether a function's machine code may hold what its callees compute. */
typedef enum { HOLDS_OWN, HOLDS_IF_INLINED, HOLDS_ALWAYS_INLINED } Holding;

/* A function that handles floating-point values, or calls one that does. */
typedef struct {
  const char *symbol, *name, *digest;
  Place place;
  BmoaMechanisms mechanisms;
  BmoaMechanisms graftable; /* without the plugin: can go off by giving it another body */
  Holding holds;
  /* GCC's flag against approx-func covers other rewrites too. If it changes no math function here,
   * this is the mechanism that it then belongs to; or else 0. */
  BmoaMechanisms unsafe_math_as;
  bool math_calls;
  bool escapes; /* another unit, or a pointer, may call it */
  bool helper;  /* so small that it mostly acts together with its callers */
  unsigned instructions, operations;
  GArray *lines; /* of LineFacts */
  GArray *calls; /* of CallFacts */
} FunctionFacts;

/* The unit as the front end made it. */
typedef struct {
  GArray *functions; /* of FunctionFacts */
  unsigned instructions;
  bool complex_calls;
  json_t *outputs; /* the arguments of printf, for comparator_add_sites */
} Facts;

/* Without functions. */
Facts *facts_new(void);
Facts *facts_read(const char *path, GError **error);
void facts_free(Facts *facts);

/* NULL if `function`, which may be NULL, has no such line. */
const LineFacts *facts_line_at(const FunctionFacts *function, Place place);

/* An entry of the pass trail: a rewrite that can change a value, or a vectorizer's remark. */
typedef struct {
  const char *symbol, *pass;
  Place place;
  BmoaMechanisms mechanisms;
  const char *before, *after; /* NULL for a remark, or if the source has no words for it */
  const char *remark;
  GPtrArray *partners;            /* the symbols of other functions whose operations it takes in */
  bool of_baseline, of_candidate; /* the sides that make it */
  bool may_be_inlined;            /* from a callee, whatever its place says */
} Rewrite;

/* Of Rewrite. */
GArray *rewrites_new(void);
GArray *rewrites_from_json(const json_t *trail, GError **error);
json_t *rewrite_to_json(const Rewrite *rewrite);
