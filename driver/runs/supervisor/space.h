/* Keeps a run from filling the disk. */
#pragma once

#include <stdbool.h>

/* Gives up if the disk is as good as full: a program seldom says that its writes failed. */
void space_require_free(void);
/* Whether the run has written more than its limit. Cheap to call often. */
bool space_limit_passed(void);
