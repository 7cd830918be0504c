/* The folder that `bmoa reduce` leaves: two lit tests, and what lit needs to run them. */
#pragma once

#include "reduce/reduce.h"

#include <stdio.h>

/* It must be new or empty. */
bool lit_folder_check(const char *folder, GError **error);
/* Replaces no file. Tells on `stream` what it has written, with `shown` as the folder's name. */
bool lit_folder_write(const char *folder, const char *shown, const Reduction *reduction,
                      FILE *stream, GError **error);
