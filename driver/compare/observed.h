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
  GHashTable *listings;   /* an unpacked one of those -> what stands for it (see runs/unpack.h) */
  bool concurrent;        /* it had threads, or several observed processes */
  bool threaded, reads_clock;
  bool ranked; /* its processes have several ranks */
};

/* Orders the processes and gives them and their series names. */
void observation_name_outputs(Observation *observation);
void observation_drop_unused_strings(Observation *observation);
/* For each process of `base`, that of `other` which did the same, or NULL. Those whose arguments
 * differ, as by the name of a temporary file, are taken in the order of their starts. */
const Process **observation_counterparts(const Observation *base, const Observation *other);
/* Names a process without its arguments. */
guint64 process_program_hash(const Process *process);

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
