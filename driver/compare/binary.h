/* Describes a binary file that changed: as values with verdicts where the last reference run knows
 * their types, and otherwise as bytes. */
#pragma once

#include "compare/layout.h"
#include "compare/summary.h"

/* `layouts` are those of the judge's references; null ones are made here, for the caller to free.
 * Adds nothing and returns false if no value of the file is known. */
bool describe_binary(const Walk *walk, const Change *change, Layout **layouts, Summary *summary);
