/* Finds real executions of a culprit's pieces that show its fault. See runtime/abi/dry.h. */
#pragma once

#include "reduce/subject.h"
#include "reduce/tools.h"

#define CALL_FILE "call.json"

/* Two ways to compile the culprit in one unit. */
typedef struct {
  const Side *strict;     /* the build that runs, */
  unsigned unit;          /* and where the pieces join it */
  const Workpiece *piece; /* whose front end makes them */
  const Tools *reader;    /* the tools of that */
  const FunctionFacts *function;
  const Tools *good; /* NULL: the good way is strict */
  const Tools *bad;
  BmoaMechanisms twin_lacks; /* if the good way has another body: the front end's mechanisms */
  unsigned caller_level;     /* 0 for the culprit itself, 1 for its callers, and so on */
} Setting;

typedef enum { PIECE_FUNCTION, PIECE_LOOP, PIECE_TRIPS, PIECE_STATEMENTS } PieceKind;

typedef struct {
  char *text; /* of its file */
  PieceKind kind;
  char *function; /* that the piece is of */
  int line;
  unsigned instructions, inputs;
  char *good, *bad; /* the results */
  bool isolated;    /* the culprit's mechanisms are all that makes them differ */
  unsigned hazards;
} RealCall;

/* Whether the test can keep all of it, and so its results. */
bool call_is_small(const RealCall *call);

/* Of RealCall, those that promise the best test first; it may be empty. Leaves the pieces in
 * `folder`, which is a new one in the store, as pieces.bc. */
GArray *calls_record(const Subject *subject, const Setting *setting, const char *folder,
                     GError **error);
