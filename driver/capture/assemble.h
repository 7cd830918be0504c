/* Puts the steps behind a tree's programs together as a Build. */
#pragma once

#include "capture/survey.h"

/* Fails, saying what to do, rather than leave out code that the build has compiled. On success the
 * ledger forgets the steps that no longer matter. */
Build *assemble_build(Recording *recording, const Survey *survey, GError **error);
