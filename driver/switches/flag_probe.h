/* Carries out a plan without the plugin: in a unit by the compiler's own flags, in a function by an
 * annotation or a graft, and contraction, down to a line, in the assembly. */
#pragma once

#include "switches/switches.h"

/* As `probe` and `with_side_effects` of Switches. */
bool flag_probe(const Workplace *place, const Plan *plan, const Object **object, GError **error);
BmoaMechanisms flag_probe_side_effects(const Workplace *place, const Function *function);

/* The mechanisms whose flags a compiler needs in order to carry out `toggle`. */
BmoaMechanisms flag_probe_translate(const Workplace *place, const Toggle *toggle);

/* A fix that has been tried serves as a probe: warnings change no code. */
void flag_probe_remember(const Workpiece *piece, char *const *flags, const Object *object);
