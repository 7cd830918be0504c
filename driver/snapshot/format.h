/* One function's snapshot, and its text. */
#pragma once

#include "variants/compile.h"

/* In the order of the `counts:` line. */
typedef enum {
  COUNT_FMA,
  COUNT_FMULADD,
  COUNT_CONTRACTABLE,
  COUNT_MACHINE_FMA,
  COUNT_ESTIMATES,
  COUNT_VECTOR,
  COUNT_KINDS
} CountKind;
extern const char *const count_names[COUNT_KINDS];

#define SETTING_IGNORED_PRAGMA "ignored-pragma"

/* What format 2 adds to the heading. A snapshot may lack any of them. */
typedef enum {
  NOTE_LINKAGE,      /* "local" if only functions of its file call it */
  NOTE_ASSUMES,      /* then what the compiler relies on them to pass */
  NOTE_MACHINE_CODE, /* a digest of its instructions, with all that they call and read */
  NOTE_SOURCE_CODE,  /* the same of the front end's code */
  NOTE_EXACT,        /* if that leaves the compiler no choice: a digest of the routines it calls */
  NOTE_PRECISIONS,   /* that it rounds to */
  NOTE_ROUNDINGS,    /* its Roundings */
  NOTE_CONSTANTS,    /* digests */
  NOTE_LINES,        /* digests of the text of its lines */
  NOTE_LINKED_CODE,  /* a digest of what it reaches in other files */
  NOTE_LINKED_FILES, /* their labels */
  NOTE_UNLINKED,     /* the symbols that it reaches, and that no file defines */
  NOTE_NOT_RUN,      /* why, in words that follow "it". From here on, they are about behaviour. */
  NOTE_INPUTS,       /* the digest of its Signature, and perhaps FINITE_INPUTS */
  NOTE_REALS,        /* the constants of its Recipe */
  NOTE_INTEGERS,
  NOTE_COVERAGE,
  NOTE_KINDS
} Note;
extern const char *const note_names[NOTE_KINDS];
#define FINITE_INPUTS "finite"

typedef struct {
  char *source; /* relative to the project, as source_label makes it */
  char *symbol;
  char *name;
  json_t *settings; /* name -> text */
  int counts[COUNT_KINDS];
  /* Digests of the formulas that stay the same under fusing, and under regrouping too. */
  char *unfused, *ungrouped;
  GPtrArray *dataflow; /* lines */
  GPtrArray *ir;       /* lines; none unless the mode is `ir` */
  char *notes[NOTE_KINDS];
  GPtrArray *behaviour; /* lines of behaviour_format */

  /* Of a stored snapshot: */
  char *path;
  guint64 text_digest;
  /* Of a fresh one: */
  const Unit *unit;
  const Object *assembly;
  json_t *summary; /* the plugin's, which knows the source lines */
  json_t *callees; /* a set of symbols */
  json_t *imports; /* an array of the symbols that it reaches outside its file */
  GArray *links;   /* of Link, for all of its file that is run; or NULL */
  json_t *run;     /* what running it showed; NULL if that was not tried */
  bool is_floating, calls_floating /* a local function that is */;
} Snapshot;

Snapshot *snapshot_new(void);
void snapshot_free(gpointer data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* Whether both have the note, and the same one. */
bool snapshots_share(const Snapshot *left, const Snapshot *right, Note note);
/* Whether its own code is the same, and what it uses in other files is not. */
bool snapshots_differ_elsewhere(const Snapshot *left, const Snapshot *right);
/* False if the compiler did not take the plugin. */
bool snapshot_has_dataflow(const Snapshot *snapshot);

/* TEXT_WHOLE is what is stored. The others leave out what nobody reads. */
typedef enum { TEXT_DATAFLOW, TEXT_WITH_IR, TEXT_WHOLE } SnapshotText;
char *snapshot_format(const Snapshot *snapshot, SnapshotText extent);
/* The key that identifies its function in a project. */
char *snapshot_key(const Snapshot *snapshot);

/* The lines of a text as editors save it, without a BOM, blank lines and spaces at their ends. */
GStrv meaningful_lines(const char *text);
/* Reads a first line such as "bmoa-snapshot 1". Returns false with no error if it is none. */
bool has_header(char *const *lines, const char *format, int newest, GError **error);

/* NULL with no error for a text that does not claim to be a snapshot. */
Snapshot *snapshot_parse(const char *text, GError **error);
bool is_snapshot(const char *text, GError **error);
