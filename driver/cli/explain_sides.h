/* From the command line of `bmoa explain` to an engine for each side. */
#pragma once

#include "cli/explain_options.h"
#include "variants/workload.h"

/* What stands behind one side. The baseline leaves NULL what it shares with the candidate. */
typedef struct {
  Build *build;
  char *run; /* the user's command */
  Workload *workload;
  Build *changed; /* the workload's build with --baseline's compiler and flags */
  Runner *runner;
  Engine *engine;
} SideSetup;

/* Against the strict build, the baseline has nothing. */
typedef struct {
  SideSetup baseline, candidate;
} SideSetups;

/* Runs the build commands. `input` is the stdin of every run, or NULL. */
bool side_setups_init(SideSetups *setups, const ExplainRequest *request, Store *store,
                      const char *input, GError **error);
void side_setups_clear(SideSetups *setups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SideSetups, side_setups_clear)
