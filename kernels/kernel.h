/* What a kernel of `bmoa matrix` includes and defines. */
#pragma once

#include <stddef.h>

/* The driver sets REAL to float or double. */
#ifndef REAL
#define REAL float
#endif
typedef REAL real;

/* Both arrays have `n` elements. An input family puts its stress into x; y holds weights. */
real kernel(size_t n, const real *x, const real *y);
