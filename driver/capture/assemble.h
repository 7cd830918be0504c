/* Puts the steps behind some programs together as a Build. */
#pragma once

#include "capture/survey.h"

/* `programs` holds Steps of `survey`, and `starts` those of generators. A program that would lack
 * code which the build has compiled is left out, with a refusal that says what to do; it is the
 * error if no program is left. Appends to `ready_made` the Steps of files that are used as they
 * are. */
Build *assemble_build(const Recording *recording, const Survey *survey, const GPtrArray *programs,
                      const GPtrArray *starts, GPtrArray *ready_made, GError **error);

/* These fail with the advice to clean the build. */
bool refuse_leftover(const char *path, GError **error);
bool refuse_settings(const Recording *recording, const Step *step, GError **error);
#define ADVICE_TO_CLEAN                                                                            \
  "\nClean the build (`make clean`, `ninja clean` or `cmake --build DIR --target clean`) and run " \
  "this command again."
