/* Switches contraction off for single instructions, by writing a multiply and an add in their
 * place. The rest of the code stays as the compiler made it, inlining included. */
#pragma once

#include "variants/listing.h"

/* Whether the unit's object is made of x86-64 assembly in the syntax that this reads. */
bool unfuse_serves(const Unit *unit);

/* The assembly of `listing`, without fusion at the sites for which `chosen` is true. An instruction
 * with a mask stays as it is. */
char *unfuse(const Listing *listing, const bool *chosen);
