/* Fixes by clang's pragmas. These are Switches' `advise` and `apply_edits`. */
#pragma once

#include "switches/switches.h"

bool pragmas_advise(const Workpiece *piece, BmoaMechanisms off, SourceEdit *edit);
bool pragmas_apply(const Workpiece *piece, const GArray *edits, char *const *flags,
                   const Object **object, GError **error);
