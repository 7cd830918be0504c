/* Finds the files of the project that define what a function uses outside its own. */
#pragma once

#include "snapshot/gate.h"

/* Gives each fresh snapshot that is to be run its `links`, and the notes that tell a later check
 * where to look. Files that are not watched are compiled only until each symbol is found. */
bool links_find(const Gate *gate, bool updates, GError **error);
