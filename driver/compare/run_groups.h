/* The runs that a comparator learns from, grouped by the experiment that they belong to. */
#pragma once

#include "support/base.h"

typedef enum {
  RUNS_OF_BASELINE,      /* the first run stands for its side */
  RUNS_AT_OTHER_ADDRESS, /* that run, and a repeat of it that is linked elsewhere */
  RUNS_OF_CANDIDATE,
  RUNS_OF_VARIANT,
  /* These hold a side's first run, and then the experiment. */
  RUNS_WITH_JUMPING_CLOCK, /* of the baseline */
  RUNS_OF_MARKED_BASELINE,
  RUNS_OF_MARKED_CANDIDATE,
  RUNS_KIND_COUNT
} RunsKind;

/* How records name them. */
extern const struct RunsKindName {
  const char *build, *experiment; /* the last may be NULL */
} runs_kind_names[RUNS_KIND_COUNT];

typedef struct {
  RunsKind kind;
  GPtrArray *runs; /* of Observation */
  /* Is filled with what these runs set aside: {"id", "reason", "first", "second", "count"}. The
   * reason is "varies", "spread" (it varies, and counts as the sides differ by more), "clock" or
   * "build". */
  json_t *set_aside;
} RunGroup;

/* An array of RunGroup. */
GArray *run_groups_new(void);
/* Returns its runs, to be filled. */
GPtrArray *run_groups_add(GArray *groups, RunsKind kind);
/* Puts `set_aside` in an order that does not depend on hashes, and keeps its first 1,000. */
void run_group_sort_list(RunGroup *group);
