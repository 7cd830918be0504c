/* Writes plans as policies. */
#pragma once

#include "switches/catalog.h"

/* The toggles that the plugin carries out; NULL if there are none. Plans that switch the same get
 * the same text. */
char *policy_of_plan(const Catalog *catalog, const Plan *plan);
