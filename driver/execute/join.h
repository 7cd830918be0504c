/* A file's program with the code and data that it uses in other files. */
#pragma once

#include "execute/program.h"

/* The file that defines a symbol. */
typedef struct {
  const char *symbol; /* interned */
  const Unit *unit;
  const Object *assembly;
} Link;

/* Has the routines of program_of, and what they reach includes what `links` (of Link; may be NULL)
 * lead to. It is program_of's own if the files cannot be linked. The store owns it. */
const Program *program_joined(Store *store, const Unit *unit, const Object *assembly,
                              const GArray *links, bool traces, GError **error);

/* Changes when the code behind `links` does. */
char *links_digest(const GArray *links);
