#include "parts.h"

double seventh(double value) { return value / 7; }

/* Rewritten as well, but to the same result for the value that it gets. */
double fifth(double value) { return value / 5; }
