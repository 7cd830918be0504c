/* What switches mechanisms off in one function without the plugin: GCC's attribute, or clang's
 * pragmas. */
#pragma once

#include "switches/switches.h"
#include "variants/expanded.h"

/* Those of the unit's mechanisms that an annotation can switch off by themselves, in a function
 * whose instructions `rewrote` changed. */
BmoaMechanisms annotations_reach(const Workpiece *piece, BmoaMechanisms enabled,
                                 BmoaMechanisms rewrote);

/* Whether an annotation also changes what is inlined into its function, and where that is. */
bool annotations_stop_inlining(const Workpiece *piece);

/* The annotation against `off` and no more, in a compile that has `enabled`. Against nothing, it is
 * one that has only the side effects. */
SourceEdit annotation_against(const Workpiece *piece, BmoaMechanisms enabled, BmoaMechanisms off);

/* The unit with the macros that it has without the front end's `off`, and with `edits`, an array of
 * SourceEdit. Fortran takes none. */
const Unit *annotated_unit(const Workpiece *piece, BmoaMechanisms off, const GArray *edits,
                           GError **error);

/* The unit without the pragmas and attributes by which its source switches mechanisms on. */
const Unit *unannotated_unit(const Workpiece *piece, char *const *flags, GError **error);
