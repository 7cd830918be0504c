/* What an analysis has to build and run: often less than the whole build, and sometimes more than
 * the user's command. */
#pragma once

#include "capture/build.h"
#include "runs/run.h"
#include "variants/store.h"

typedef struct {
  Build *build;     /* the products that `command` loads, and their units; it borrows them */
  char *command;    /* the user's, followed by the generators that have to be compared too */
  GStrv generators; /* those in words, such as "gen > table.c" */
  char *unchecked;  /* why equal outputs would not show that the builds agree; or NULL */
} Workload;

typedef struct {
  RunSetup setup; /* with the user's command */
  double timeout;
  bool against_strict; /* if not, no generator is known to write the same on both sides */
} WorkloadRequest;

/* Adds a product to `whole` for each installed copy that the command loads. */
Workload *workload_find(Store *store, Build *whole, const WorkloadRequest *request, GError **error);
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)
