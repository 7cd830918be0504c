/* Intrinsics are compiled under their header's setting, so the IR keeps no trace of a pragma around
 * them. Only the source's text shows it. */
#pragma once

#include "support/base.h"

/* Of bool, by line number: whether a pragma of `source` switches contraction off there. Pragmas
 * under #if 0 are skipped; other conditions are taken to hold. */
GByteArray *lines_without_contraction(const char *source);
