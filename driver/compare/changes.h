/* The one walk over everything that differs between two runs. It leaves out what the user did not
 * select and what the comparator sets aside. */
#pragma once

#include "compare/comparator.h"
#include "compare/text_diff.h"

typedef enum { CHANGE_VALUE, CHANGE_TEXT, CHANGE_BYTES, CHANGE_STATUS } ChangeKind;

/* Two files that stand for each other. */
typedef struct {
  const char *name;
  const char *path;           /* in the base run, or else in the other */
  guint64 key, alias, family; /* as in a PathPair */
  bool unordered;             /* the order of its lines varies */
  GBytes *contents[2];        /* NULL where a run did not write it */
} FilePair;

typedef struct {
  ChangeKind kind;
  bool tolerated;
  const char *name; /* of the output */
  gint64 index;     /* of the element, line or byte; negative for the whole output */
  Difference difference;

  /* CHANGE_VALUE; the values are in their source type */
  const Match *match;
  Value values[2];
  BmoaPlace places[2];
  unsigned column; /* for a value that was read from a line of text: its place there, from 1 */

  const TextChange *text; /* CHANGE_TEXT, unless a whole file is missing */
  const FilePair *files;  /* CHANGE_TEXT and CHANGE_BYTES */
} Change;

typedef struct {
  const Comparator *comparator;
  const Alignment *alignment;
  Tolerance tolerance;
  /* Returns false to stop. What the change points to lasts only for the call, but for the match. */
  bool (*visit)(const Change *change, void *context);
  void *context;
  bool visits_equal;   /* values that do not differ, too */
  bool allows_nothing; /* only masks apply */
  size_t unspent;  /* of those that the output in hand has added to `compared`, without a change */
  size_t compared; /* values, files and the status; a file counts once for each change */
  size_t visits;
} Walk;

/* Values come first, output by output, then files, then the status. False if it was stopped. */
bool walk_changes(Walk *walk);
bool walk_files(Walk *walk);
/* Starts an output that counts as so many compared ones, or as many as it has changes. */
void walk_count(Walk *walk, size_t count);
/* Visits a change if the user selected it. */
bool walk_visit(Walk *walk, const Change *change);
bool walk_allows(const Walk *walk, Sample sample);

#define STATUS_NAME "exit status"
#define NO_CHANGED_BYTE G_MAXSIZE

/* The first byte from `offset` on that differs by more than `walk`, if given, allows; or where one
 * file ends early. */
size_t next_changed_byte(const Walk *walk, const FilePair *pair, size_t offset);

/* For one with a `match`: two Fortran runtimes do not show quite the same values. */
bool change_is_unseen_value(const Change *change);
/* What has no relative size counts as a change of the whole. */
long double change_relative_size(const Change *change);
/* "name", "name[element]", "name:line", "name:line#column" or "name@byte". */
char *change_id(const Change *change);
/* What run 0 or 1 put out, for people; NULL if it lacks this output. */
char *change_text(const Change *change, const Alignment *alignment, int side);
