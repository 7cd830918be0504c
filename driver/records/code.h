/* A pair's code evidence, as records keep it. */
#pragma once

#include "compare/attribution.h"

/* {"rewrites": N, "base": COUNTS, "changed": COUNTS}, with counts only if they were taken. */
json_t *code_evidence_to_json(const CodeEvidence *code);
/* From evidence.code, or from the assembly listings of a study's ablation. */
CodeEvidence code_evidence_of_record(const json_t *record);
