/* The file system as a run sees it: the real one, but for the names that the run has claimed. */
#pragma once

#include "runs/supervisor/places.h"

/* Makes a copy of `variant` stand at `product`; returns the copy in `entry`. */
void view_replace(const char *product, const char *variant, Entry *entry);

/* Makes an entry of the user's private, and a copy if `with_contents`. A folder without contents
 * must be empty. Returns 0, or the errno with which changing it would have failed. */
int view_claim(Entry *entry, bool with_contents);

/* If the run changed what the folder holds, points `entry->real` at a stand-in that lists right. */
void view_prepare_listing(Entry *entry);
