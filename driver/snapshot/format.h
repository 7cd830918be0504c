/* One function's snapshot, and its text. */
#pragma once

#include "support/base.h"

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

  char *path;      /* of a stored snapshot */
  json_t *summary; /* of a fresh one: the plugin's, which knows the source lines */
} Snapshot;

Snapshot *snapshot_new(void);
void snapshot_free(gpointer data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

char *snapshot_format(const Snapshot *snapshot, bool with_ir);
/* The key that identifies its function in a project. */
char *snapshot_key(const Snapshot *snapshot);

/* The lines of a text as editors save it, without a BOM, blank lines and spaces at their ends. */
GStrv meaningful_lines(const char *text);
/* Reads a first line such as "bmoa-snapshot 1". Returns false with no error if it is none. */
bool has_header(char *const *lines, const char *format, GError **error);

/* NULL with no error for a text that does not claim to be a snapshot. */
Snapshot *snapshot_parse(const char *text, GError **error);
bool is_snapshot(const char *text, GError **error);
