/* Shows shadows on stderr, for a shadowed program that runs outside an analysis. */
#pragma once

#include "observe/series.h"

/* Shows nothing of integers, which are their own references. */
void bmoa_console_show(const char *label, const BmoaSample *sample);
