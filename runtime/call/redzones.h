/* As much of AddressSanitizer's runtime as a build needs to trap when it overruns an array on the
 * stack. What such an overrun does depends on the compiler, so no snapshot may keep its input. */
#pragma once

/* The routine for an import that starts with __asan_, or NULL. */
void *redzones_routine(const char *name);
/* After a call that did not return, whose frames are still marked. */
void redzones_reset(void);
