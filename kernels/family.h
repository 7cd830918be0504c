/* What an input family of `bmoa matrix` includes and defines. */
#pragma once

#include "kernel.h"

/* Fills `n` elements of both arrays, from the functions below alone. */
void generate(size_t n, real *x, real *y);

/* For one seed, these give the same sequence on every processor. */

/* From `low` up to `high`. */
double random_between(double low, double high);
/* From `low` to `high`, both included. */
int random_integer(int low, int high);
/* Of either sign, and between 2^e and 2^(e+1) for an e from `low` to `high`. */
double random_binade(int low, int high);
