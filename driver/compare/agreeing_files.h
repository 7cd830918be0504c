/* Remembers the pairs of large runs whose files hold no change of their own. To show that every
 * number in a text only prints an observed value takes longer than all else in a comparison, and an
 * analysis compares the same two results many times. Safe to call from several threads. */
#pragma once

#include "compare/changes.h"

/* It is the same for walks of equal runs by equal rules. NULL if the runs are too small to pay. */
char *agreeing_files_key(const Walk *walk);

/* `key` may be NULL. `compared` is how many outputs the files count as. */
bool agreeing_files_find(const char *key, size_t *compared);
void agreeing_files_add(const char *key, size_t compared);
