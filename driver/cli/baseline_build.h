/* The second build command of `bmoa explain --baseline-build`. It runs before the candidate's. */
#pragma once

#include "capture/build.h"
#include "variants/store.h"

/* `command` is a shell command. Sets `end` to when it ended, by the clock of files. */
Build *baseline_build_capture(const char *command, Store *store, gint64 *end, GError **error);

/* Lets the candidate's run command start the baseline's programs: each also stands where the
 * candidate's of the same name does. */
bool baseline_build_stand_in(Build *baseline, const Build *candidate, GError **error);

/* Where the candidate's build has overwritten the baseline's objects, they are compiled again.
 * Fails if it has also overwritten what they were compiled from. */
bool baseline_build_recover(Build *baseline, Store *store, gint64 end, GError **error);
