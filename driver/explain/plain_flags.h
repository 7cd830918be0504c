/* Remedies that need no plugin: the compiler's own flags, for the suspect files. */
#pragma once

#include "explain/remedy.h"
#include "explain/suspects.h"

/* Tries ever stronger flags, knowing only what the build's own switch on. The result does not hold
 * if even the strict build's flags fail. */
Remedy *plain_flags_find(const Contrast *contrast, const Suspects *suspects, GError **error);

/* Tries the flags against just these mechanisms. */
Remedy *plain_flags_against(const Contrast *contrast, const Suspects *suspects,
                            BmoaMechanisms mechanisms, GError **error);

/* Tells the user at once, with how much longer the analysis may take. */
void plain_flags_announce(const Contrast *contrast, const Remedy *remedy, double seconds_left);
