/* Decides which of a tree's programs make up the Build of a command. */
#pragma once

#include "capture/survey.h"

/* Tells the user what it leaves out. On success the history forgets what no longer matters. */
Build *choose_build(const Recording *recording, const Survey *survey, char *const *command,
                    GError **error);
