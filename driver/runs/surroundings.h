/* What a run depends on besides the files that it opens. */
#pragma once

#include "runs/run.h"

/* Of the command, its folder, stdin and launcher, the environment and the processor. */
char *surroundings_digest(const RunSetup *setup, GError **error);

/* Whether some bmoa command wrote what is at `path`, or made it to hold its results. */
bool is_ours(const RunSetup *setup, const char *path);
bool holds_ours(const RunSetup *setup, const char *path);
