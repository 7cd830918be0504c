/* Everything that one run put out: values, files, other text, and how it ended. */
#pragma once

#include "runs/status.h"

typedef struct Observation Observation;

/* Opens a folder that runner_run filled. Values are mapped, not copied. */
Observation *observation_open(const char *run_directory, GError **error);
void observation_free(Observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)

const RunStatus *observation_status(const Observation *observation);
/* False if no program that links the runtime was started, so that no variant was really run. */
bool observation_has_runtime(const Observation *observation);
/* What its shadowed processes noted: BMOA_HAS_CASTS and so on, and this if a shadow overruled a
 * branch. */
enum { NOTE_DIVERGED = 1 << 8 };
unsigned observation_notes(const Observation *observation);
/* Whether it had threads, or several observed processes. */
bool observation_is_concurrent(const Observation *observation);
/* Whether it put out a value, or anything that may be a number. */
bool observation_has_number(const Observation *observation);
/* Whether some output's id matches the glob. */
bool observation_has_output(const Observation *observation, const char *glob);

/* Appends to `flags`, a link command from the compiler's name on, what its program or shared
 * library needs to be observed. It goes last. */
bool observation_add_link_flags(const char *processor, GStrvBuilder *flags, GError **error);
/* The same as flags that may stand anywhere in an unknown command, even before the sources. */
bool observation_add_early_link_flags(const char *processor, bool is_flang, GStrvBuilder *flags,
                                      GError **error);
