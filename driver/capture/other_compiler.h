/* The commands of a build, with another compiler, more flags, or both. */
#pragma once

#include "capture/build.h"

/* `words` are a C compiler, flags, or both, as a shell would split them. The result has the units
 * and products of `build`, in the same order. */
Build *build_with(const Build *build, const char *words, GError **error);
