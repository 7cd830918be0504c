/* Where a function stands in the user's source, for records. */
#pragma once

#include "switches/contrast.h"

/* Not the user's: written neither in the build's folder nor near the source that includes it. */
bool source_is_of_library(const Contrast *contrast, const Function *function);
/* The same of a file that the unit with this `source` includes. */
bool source_path_is_of_library(const Contrast *contrast, const char *file, const char *source);

/* An array of {"line", "text"}. */
json_t *source_lines(const char *file, int first, int last);
/* The same of the function's text in `file`. */
json_t *source_text(const Function *function, const char *file);

/* For a library's function, where the user's code calls for it: {"function", "file", "line"}s. */
json_t *source_instantiations(const Contrast *contrast, const Catalog *catalog,
                              const Function *function);
