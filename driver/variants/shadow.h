/* What a shadow build needs beyond the plugin and observation. `kind` is "mpfr" or "wide". */
#pragma once

#include "support/base.h"

/* The precisions that references climb through: wide, then MPFR, doubling up to a cap. */
enum { WIDE_BITS = 106, FIRST_MPFR_BITS = 300, LAST_MPFR_BITS = 4800 };

/* They follow the strict flags and those that load the plugin. */
void shadow_add_compile_flags(const char *kind, GStrvBuilder *flags);
/* Those for the checks, and for AVX2 if the program `runs_here`. */
void shadow_add_analysis_flags(bool runs_here, GStrvBuilder *flags);
bool shadow_add_link_flags(const char *kind, const char *processor, GStrvBuilder *flags,
                           GError **error);
