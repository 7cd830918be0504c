/* What the steps of an analysis share, and the steps in their order. */
#pragma once

#include "compare/attribution.h"
#include "explain/explain.h"
#include "variants/edit.h"

#include <stdatomic.h>

/* Beyond this many culprits, they get no pairs of their own for single mechanisms. */
enum { FEW_CULPRITS = 8 };

/* Only a comparison with another compiler has a second side; otherwise both are the candidate's. */
typedef enum { SIDE_CANDIDATE, SIDE_BASELINE, SIDE_COUNT } Side;

/* A unit under analysis. */
typedef struct {
  Workpiece pieces[SIDE_COUNT];
  const Object *objects[SIDE_COUNT]; /* the candidate's, and the strict or other compiler's */
  const json_t *strict_facts;        /* NULL if neither side takes the plugin */
  char *path;                        /* of the source, absolute */
  bool suspect;           /* the candidate deviates unless it has the baseline's object */
  BmoaMechanisms present; /* in a suspect: those that could change its code */
  GHashTable *functions;  /* in a suspect: a set of Function */
} Subject;

/* A function as its author wrote it: one for all units that compile it. */
typedef struct {
  const char *symbol, *name, *file;
  int line;
  const json_t *facts;
  const json_t *donor_facts; /* if the front end's mechanisms change its body: what it becomes */
  const Subject *subject;    /* the first suspect that has it */
  BmoaMechanisms present;
  char *policy_entry;
} Function;

typedef enum { SCOPE_UNIT, SCOPE_LINK, SCOPE_EVERYWHERE, SCOPE_FUNCTION, SCOPE_LINE } Scope;

/* One step from the candidate towards the baseline. A unit or the link is taken from the baseline
 * whole. Otherwise `mechanisms` go off: in all suspects, in a function, or on one of its lines. */
typedef struct {
  Scope scope;
  BmoaMechanisms mechanisms;
  Subject *subject;
  const Function *function;
  const char *file;
  int line;
  bool screened;  /* its pair is one of the screen, not of real builds */
  bool undecided; /* time ran out before it was tried alone */
} Toggle;

/* An array of Toggle. */
typedef GArray Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, g_array_unref)

typedef struct Catalog Catalog;

typedef struct {
  Engine *engine;
  const ExplainOptions *options;
  Ledger *ledger;
  Comparator *comparator;
  unsigned repeats;
  GPtrArray *varying; /* pairs of runs of one variant that differ; they outlive the analysis */
  json_t *program_record;

  unsigned subject_count;
  Subject *subjects;
  GPtrArray *baseline_units; /* with another compiler: its Unit for each subject */
  References *references;    /* or NULL */
  LinkEdit baseline_link;
  bool loads_plugin[SIDE_COUNT];
  Catalog *catalog;

  Trial *trials[SIDE_COUNT];
  double candidate_seconds; /* its fastest repeat */
  Trial *target;   /* what a plan must give; NULL: what the baseline's side gives with that plan */
  Plan *file_plan; /* the units, and the link, that must come from the baseline */
  bool link_suspect;
  BmoaMechanisms present;
  PairResults pairs;
  BmoaMechanisms needed; /* a smallest set that must go off everywhere */
  Plan *screen_plan;     /* what the screening build switches off, or NULL */
  Plan *culprit_plan;    /* by function, or NULL if the functions are not known */
  Plan *plan;            /* the narrowest that gives the target, or NULL */
  Plan *line_plan;       /* by line, or NULL; if time ran out, only part of it is decided */
  gint64 deadline;
  atomic_bool unfinished; /* the time budget ran out */
  bool inconsistent;      /* something is left over, or the fix does not hold */
  char *policy;
} Analysis;

Analysis *analysis_new(Engine *engine, Results *results, const ExplainOptions *options,
                       unsigned repeats, GPtrArray *varying);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

bool analysis_is_across(const Analysis *analysis);
/* Whether both sides take the plugin. */
bool analysis_can_toggle(const Analysis *analysis);
/* Processor time, but behind a launcher, where we cannot count that, elapsed time. */
double analysis_work_seconds(const Analysis *analysis, const Trial *trial);
/* The baseline of records on the whole program. */
const char *analysis_baseline_name(const Analysis *analysis);
bool analysis_out_of_time(Analysis *analysis);
/* A path as users would write it: relative if it is below the build's folder. */
const char *analysis_short_path(const Analysis *analysis, const char *path);
/* Not the user's: written neither in the build's folder nor near the source that includes it. */
bool function_is_from_library(const Analysis *analysis, const Function *function);

bool establish_baseline(Analysis *analysis, bool *deviates, GError **error);
bool establish_references(Analysis *analysis, GError **error);
bool find_suspects(Analysis *analysis, GError **error);
/* Makes a suspect of every unit whose two objects differ. */
bool widen_suspects(Analysis *analysis, GError **error);
bool find_mechanisms(Analysis *analysis, GError **error);
/* Adds to `varying` if the pair that `record` is about differs only by chance. */
bool recheck_pair(Analysis *analysis, const json_t *record, Trial *base, Trial *changed,
                  GError **error);
bool find_functions(Analysis *analysis, GError **error);
bool find_lines(Analysis *analysis, GError **error);
bool record_culprits(Analysis *analysis, GError **error);
bool record_fix(Analysis *analysis, GError **error);
bool record_alternatives(Analysis *analysis, GError **error);
