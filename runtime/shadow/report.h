/* What a shadowed process tells the driver, besides its references. */
#pragma once

#include "abi/shadow.h"

/* From now on no value can be trusted, for the reasons in these BMOA_SPOILED_* flags. */
void report_spoil_all(unsigned flags);
unsigned report_all_spoiled(void);

/* Adds to this process's file with that prefix in the output folder. */
void report_append(const char *prefix, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

_Noreturn void report_fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));
