/* The inside of an Observation, for this folder only. */
#pragma once

#include "compare/observation.h"
#include "compare/values_file.h"

struct Observation {
  char *directory;
  RunStatus status;
  json_t *shadow;         /* as in comparator_describe */
  unsigned notes;         /* see observation_notes */
  GPtrArray *processes;   /* of Process, in a stable order */
  GHashTable *by_command; /* "role command" -> Process */
  GHashTable *by_role;    /* role -> Process, if all ran one command; otherwise empty */
  GPtrArray *files;       /* paths below `directory`: stdout, stderr, then files/... sorted */
  bool concurrent;        /* several threads or processes put something out */
};

/* Orders the processes and gives them and their series names. */
void observation_name_outputs(Observation *observation);
/* The process of `run` that did what `process`, of `its_run`, did; or NULL. */
const Process *observation_counterpart(const Observation *run, const Observation *its_run,
                                       const Process *process);

/* Whether the run was ended by a signal or by the timeout. */
bool observation_was_stopped(const Observation *observation);
/* Maps an entry of `files`. NULL if it cannot be read. */
GBytes *observation_file(const Observation *observation, const char *path);

/* Mapped pages count as the driver's memory, so long walks hand them back now and then. */
enum { RELEASE_INTERVAL = 1 << 18 };
void release_pages(GBytes *mapped);
void observation_release_pages(const Observation *observation);

/* Reads the reports that shadowed processes left in `folder`. */
json_t *shadow_reports_read(const char *folder, const GPtrArray *names, unsigned *notes);
