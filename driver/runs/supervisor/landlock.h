/* The kernel's own guard, below the supervisor: a write that escapes redirection fails. */
#pragma once

#include <stdbool.h>

/* From now on this process and its descendants can change files only below `folders`, and write to
 * nothing else but devices, /proc, /sys and `pipes`. False if the kernel cannot see to that. */
bool landlock_confine(const char *const *folders, char *const *pipes);
