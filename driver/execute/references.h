/* Which functions and data the lines of an assembly name. */
#pragma once

#include "execute/assembly.h"

/* Fills in the blocks' `uses` and what is known of labels, and adds a block for each import. */
void references_resolve(Assembly *assembly);

/* The next symbol or word at or after `*at` in a line's operands, which `*at` then points to.
 * Returns its length, or 0. */
size_t references_next(const AssemblyLine *line, const char **at);
/* What the name leads to: a block, or the function that has such a label. NULL for a register. */
Block *references_block(const Assembly *assembly, const char *name);

/* Of Block: `root`, and all that it uses, directly or not. */
GPtrArray *references_closure(const Block *root);
