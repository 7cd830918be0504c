/* Each Fortran compiler has its own format of module files, so a stand-in makes them again. */
#pragma once

#include "capture/build.h"
#include "variants/store.h"

/* Rewrites a unit's paths so that it compiles in any folder. Flang looks for modules in the current
 * one first, where the build's own may lie. */
void modules_detach_unit(Unit *unit);

/* Makes the modules of detached `units`, and moves each unit to the folder that holds them. Any
 * order will do, but one in which they can be compiled costs least. */
bool modules_provide(Store *store, const GPtrArray *units, GError **error);
