/* Looks at the tree after a build, for the programs and shared libraries that lie in it now. */
#pragma once

#include "capture/origin.h"

typedef struct {
  GHashTable *programs; /* path -> the Step that made what lies there */
  GPtrArray *strangers; /* sorted paths of those that no watched step made */
} Survey;

/* Adds steps for programs that the build has moved, copied or stripped after their link. */
Survey *survey_tree(Recording *recording, GError **error);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* `step`, unless that made a shared library which has since been linked again, perhaps without the
 * programs that use it. NULL gives NULL. */
const Step *survey_latest(const Survey *survey, const Step *step);

/* Whether `path` belongs to the tests that Autoconf, CMake or Meson make of a compiler. */
bool path_is_probe(const char *path);
