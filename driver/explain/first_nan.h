/* Where the NaN or infinity arose that only one side puts out. */
#pragma once

#include "explain/explain.h"
#include "switches/contrast.h"

/* Adds a record if it can tell. `program` is the record on the whole program. */
bool claim_first_nan(Ledger *ledger, const Contrast *contrast, const json_t *program,
                     GError **error);
