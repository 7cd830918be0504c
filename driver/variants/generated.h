/* Finds out whether what a build generated depends on the flags of the program that generated it.
 */
#pragma once

#include "capture/build.h"
#include "variants/store.h"

/* The build's generators whose strict build writes other bytes than their own does, as a list that
 * borrows them. What differs between two equal runs, such as a date, does not count. One that
 * cannot be repeated is an error, unless its arithmetic is the same in strict. */
GPtrArray *generators_affected(Store *store, const Build *build, double timeout, GError **error);
