/* The flags against excess-precision depend on where a unit has it from. */
#pragma once

#include "variants/compile.h"

/* Adds none if the unit has no excess precision. */
void excess_add_off(Store *store, const Unit *unit, GStrvBuilder *flags);

bool unit_is_for_i386(const Unit *unit);
