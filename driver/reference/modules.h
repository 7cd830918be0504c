/* A Fortran compiler cannot read the module files that another has left in the build. */
#pragma once

#include "capture/build.h"
#include "variants/store.h"

/* Makes the module files of `units`, which have their new compiler, in a folder of the store, and
 * has the units compiled there. Reorders `units`. */
bool modules_provide(Store *store, GPtrArray *units, GError **error);
