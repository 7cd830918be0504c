/* An answer as a SARIF 2.1.0 log, for code scanning and editors. */
#pragma once

#include "reports/answer.h"

/* Fails for a study, which has no findings in a user's source. */
char *sarif_report(const Answer *answer, GError **error);
