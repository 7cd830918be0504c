/* What a failing run says about its failure. */
#pragma once

#include "compare/observation.h"

/* Null unless just one of the runs passes. Otherwise
 *   {"side": "baseline" | "candidate", "status": "exit 1", "lines": [TEXT...], "line_count": N}
 * with the first lines of its stdout and stderr whose words the other run lacks. `cured` is a
 * passing run of nearly the failing build, whose lines do not count either; or NULL. */
json_t *failure_describe(const Observation *base, const Observation *changed,
                         const Observation *cured);

/* [{"name", "fails_in": "baseline" | "candidate"}], from what gtest and ctest print. */
json_t *failure_changed_tests(const Observation *base, const Observation *changed);
