/* Where the flags, tables and imports of several pieces lie in one image. */
#pragma once

#include "execute/instrument.h"

typedef struct {
  GArray *flags, *tables, *imports; /* as in Instrumented, one piece after the other */
} Layout;

/* A linker script that numbers the pieces' flags and imports in turn. It binds each import to the
 * piece that `definers` (a symbol -> 1 + an index into `pieces`; or NULL) names, or to its stub. */
char *layout_script(const GPtrArray *pieces, GHashTable *definers);

/* `addresses` holds those of the image's symbols. */
Layout layout_of(const GPtrArray *pieces, GHashTable *addresses);
void layout_clear(Layout *layout);
