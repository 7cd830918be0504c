/* Evidence from machine code. */
#pragma once

#include "capture/compiler.h"

/* Disassembles an object that `compiler` made, or a linked program, for x86-64 or AArch64:
 * {"<symbol>": {"fma": N, "vector": N, "reciprocal_estimate": N}} for each function. `vector`
 * counts packed floating-point arithmetic. */
json_t *machine_counts(const Compiler *compiler, const char *object, GError **error);
