/* Tells on stderr what a long analysis is doing. A quick one stays silent. */
#pragma once

#include "support/base.h"

/* Until this is called, nothing is shown. */
void progress_start(void);
/* The step that begins now. */
void progress_step(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The current step stays until the end: those of the analyses inside it are not shown. */
void progress_hold(void);
/* Something that has been confirmed. */
void progress_finding(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Something that is shown however quick the analysis is. */
void progress_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The analysis will take about this much longer. */
void progress_expect(double seconds);
/* One more variant has run. */
void progress_tick(void);
/* Clears the terminal's status line. */
void progress_end(void);
